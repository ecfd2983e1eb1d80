const KEY = "MEMORY_SODA_API_KEY";

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** A POST to the API as a shell command. The body stays text, whatever it holds. */
export function curlOf(url: string, body: unknown): string {
  return [
    `curl ${shellQuoted(url)}`,
    `-H "Authorization: Bearer $${KEY}"`,
    "-H 'Content-Type: application/json'",
    `-d ${shellQuoted(JSON.stringify(body))}`,
  ].join(" \\\n  ");
}

export function typeScriptOf(origin: string, statements: string): string {
  return `import { MemorySoda } from "soda-memory-client";

// The key comes from ${KEY}.
const memory = new MemorySoda({ baseUrl: ${JSON.stringify(origin)} });
${statements}`;
}

export function firstSnippets(origin: string): Record<string, string> {
  const facts = [{ predicate: "drives", object: "Honda Civic" }];
  const question = { dataset: "user_42", query: "What car do I drive?" };
  const statements = `await memory.addFacts("user_42", [{ predicate: "drives", object: "Honda Civic" }]);
const { context } = await memory.recall({ dataset: "user_42", query: "What car do I drive?" });
console.log(context);`;
  const commands = [
    curlOf(`${origin}/v1/memory/semantic/datasets/user_42/facts`, { facts }),
    curlOf(`${origin}/v1/memory/recall`, question),
  ];
  return { curl: commands.join("\n\n"), TypeScript: typeScriptOf(origin, statements) };
}
