export function batches<T>(values: T[], size: number): T[][] {
  const count = Math.ceil(values.length / size);
  return Array.from({ length: count }, (_, batch) => values.slice(batch * size, (batch + 1) * size));
}
