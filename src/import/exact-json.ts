import { Tokenizer, TokenParser } from "@streamparser/json";

const LONG_INTEGER = /^-?\d{16,}$/;

/** Databases number users and threads with 64 bits. Rounded, two such ids would be one, so they stay text. */
function exactNumber(written: string): number | string {
  const value = Number(written);
  return LONG_INTEGER.test(written) && !Number.isSafeInteger(value) ? written : value;
}

/** Loses no character of a string and no digit of an id. */
export class ExactTokenizer extends Tokenizer {
  constructor() {
    super();
    // Its own decoder takes U+FEFF inside a string for a byte order mark, and no option changes that.
    const { bufferedString } = this as unknown as { bufferedString: { decoder: TextDecoder } };
    bufferedString.decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  }

  protected override parseNumber(written: string): number {
    return exactNumber(written) as number;
  }
}

/** Like `JSON.parse`, which is several times quicker, and so reads all but the lines that it would round. */
export function parseExactly(text: string): unknown {
  let parsed: unknown = JSON.parse(text);
  if (!/[:[,]\s*-?\d{16}/.test(text)) return parsed;
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser({ paths: ["$"], separator: "" });
  tokenizer.onToken = (token) => parser.write(token);
  parser.onValue = ({ value }) => {
    parsed = value;
  };
  tokenizer.write(text);
  return parsed;
}
