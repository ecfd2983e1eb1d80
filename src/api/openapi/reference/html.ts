/** Markup that is safe to put in a page. */
export interface Html {
  markup: string;
}

type Value = Html | string | false | undefined | Value[];

function markupOf(value: Value): string {
  if (Array.isArray(value)) return value.map(markupOf).join("");
  if (typeof value === "string") return value.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  return value ? value.markup : "";
}

/** A template in which strings stay text. */
export function html(markup: TemplateStringsArray, ...values: Value[]): Html {
  return { markup: String.raw({ raw: markup }, ...values.map(markupOf)) };
}

/** A description, with what it has in backticks set as code. */
export function prose(text = ""): Html {
  return html`${text.split("`").map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}
