/** Soda's own folder. The soda command names it, and Next.js runs in it. */
export function packageRoot(): string {
  return process.env.SODA_ROOT ?? process.cwd();
}
