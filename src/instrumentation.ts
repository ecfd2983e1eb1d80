/** Boots with the app, so that the pipeline runs before any request comes. Requests are told of a failure too. */
export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME === "nodejs") {
    const { getServer } = await import("./server/get-server");
    const { explainBootFailure } = await import("./server/boot-error");
    await getServer().catch((error: unknown) => console.error(explainBootFailure(error)));
  }
}
