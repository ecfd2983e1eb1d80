import { expect, test } from "vitest";
import { cutNote } from "./cut-note";

const many = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
const last = (content, key = "") => cutNote(content, key).at(-1);

test("a passage stands under every heading above it, however the file was saved", () => {
  const text = "---\nowner: Ida\n---\nRefunds\n===\n## EU ##\n**Sale items**\n\nNone.\n## US\nAll.\n# Ask Ida\n";
  const passages = [
    { heading: "", text: "owner: Ida" },
    { heading: "Refunds > EU > Sale items", text: "None." },
    { heading: "Refunds > US", text: "All." },
    { heading: "", text: "Ask Ida" },
  ];
  expect(cutNote(text, "")).toEqual(passages);
  expect(cutNote(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "")).toEqual(passages);
});

test("a title in front matter is the first heading, once", () => {
  const headings = (body) => cutNote(`---\ntitle: "Gift cards"\n---\n${body}`, "").map(({ heading }) => heading);
  expect(headings("Final.\n## Expiry\nNever.")).toEqual(["", "Gift cards", "Gift cards > Expiry"]);
  expect(headings("# Gift cards\nFinal.")).toEqual(["", "Gift cards"]);
});

test("what is commented out is no passage, unless it is code or the comment never ends", () => {
  const text = "# Refunds\n<!--\n## Sale\nWithin 90 days.\n-->\n<!-- ask Ida -->\nWithin 30 days.";
  expect(cutNote(text, "")).toEqual([{ heading: "Refunds", text: "Within 30 days." }]);
  for (const kept of ["```html\n<!-- keep -->\n```", "<!-- opens a comment"]) expect(last(kept).text).toBe(kept);
});

test("the end of a long list, table or code block keeps what introduces it", () => {
  const items = many(80, (n) => `- product number ${n}`);
  expect(last(`# Refunds\nRead this. We never refund:\n${items}`).heading).toBe("Refunds > We never refund:");
  expect(last(`- Not refunded\n${items.replaceAll("- ", "  - ")}`).heading).toBe("- Not refunded");
  const table = `| Plan | Price |\n|---|---|\n${many(80, (n) => `| plan ${n} | ${n} |`)}`;
  expect(last(table).text).toMatch(/^\| Plan \| Price \|\n.*plan 79/s);
  const yaml = `# not a heading\njobs:\n  build:\n${many(80, (n) => `    step${n}: run`)}`;
  for (const passage of [last(`\`\`\`yaml\n${yaml}\n\`\`\``), last(yaml, "ci.yml")]) {
    expect(passage).toEqual({ heading: "jobs: > build:", text: expect.stringMatching(/^ {4}step\d+: run\n/) });
  }
});

test("a long record is cut by its fields, each piece under the names above it", () => {
  const orders = Array.from({ length: 40 }, (_, n) => ({ number: n, item: "kettle" }));
  expect(last({ name: "Acme", orders })).toEqual({
    heading: "Acme > orders",
    text: expect.stringContaining("- {number: 39, item: kettle}"),
  });
});

test("no word is lost, and no passage is long, whatever the Markdown", () => {
  let seed = 1;
  const pick = (options) => {
    seed = (seed * 48271) % 2147483647;
    return options[seed % options.length];
  };
  const starts = ["", "", "# ", "### ", "- ", "  - ", "1. ", "> ", "    ", "```\n", "| ", "**", "---\n", "[a]: "];
  const ends = ["\n", "\n\n", ":\n", "**\n\n", " |\n|-|\n", "\r\n", "\n===\n", "。", ". "];
  for (let round = 0; round < 300; round++) {
    let words = 0;
    const line = () =>
      pick(starts) + many(pick([1, 2, 8, 150]), () => `w${words++}x`).replaceAll("\n", " ") + pick(ends);
    const text = Array.from({ length: 12 }, line).join("");
    const passages = cutNote(text, "");
    const found = new Set(JSON.stringify(passages).match(/w\d+x/g));
    expect(found.size, text).toBe(words);
    expect(Math.max(...passages.map((passage) => passage.text.length)), text).toBeLessThan(1600);
  }
});
