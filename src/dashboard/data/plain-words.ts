type Rewording = [pattern: RegExp, reword: (...parts: string[]) => string];

const grouped = (digits = ""): string => Number(digits).toLocaleString("en");

/** The validator's sentences, which are written for programmers. */
const REWORDINGS: Rewording[] = [
  [/^Too small: expected string to have >=1 char/, () => "Fill this in."],
  [/^Too small: expected string to have >=(\d+)/, (least) => `Use at least ${grouped(least)} characters.`],
  [/^Too big: expected string to have <=(\d+)/, (most) => `Shorten this to ${grouped(most)} characters or fewer.`],
  [/^Too small: expected array to have >=(\d+)/, (least) => `Choose at least ${grouped(least)}.`],
  [/^Too big: expected array to have <=(\d+)/, (most) => `Give no more than ${grouped(most)}.`],
  [/^Too small: expected int/, () => "Use a larger number."],
  [/^Too big: expected int/, () => "Use a smaller number."],
  [/^Too small: expected number to be >=(\S+)/, (least) => `Use ${grouped(least)} or more.`],
  [/^Too small: expected number to be >(\S+)/, (bound) => `Use a number above ${grouped(bound)}.`],
  [/^Too big: expected number to be <=(\S+)/, (most) => `Use ${grouped(most)} or less.`],
  [/^Too big: expected number to be <(\S+)/, (bound) => `Use a number below ${grouped(bound)}.`],
  [/^Invalid input: expected int/, () => "Use a whole number."],
  [/^Invalid input: expected number/, () => "Type a number."],
  [/^(Required\. |Invalid input: expected \w+, received (undefined|null))/, () => "Fill this in."],
  [/^Invalid option/, () => "Choose one of the options."],
  [/^Invalid URL/, () => "Type a full address, such as https://example.com/path."],
  [/^Invalid email/, () => "Type an email address, such as ana@example.com."],
  [/^Invalid (input|string)/, () => "Soda cannot use this value. Check it."],
  [/^Must be .*ISO time/, () => "Choose a date from the calendar."],
  [/^Must not hold a NUL/, () => "This holds a character that cannot be stored. Type it again, without pasting."],
];

/** A name in code or a command's option, such as `validAt` or `--date-order`. */
const CODE_NAME = /`?(?:--([a-z][a-z-]+)|\b(?:[a-z]+\.)?([a-z]+[A-Z]\w*))`?/g;

/** The API's message as an operator should read it. `labelOf` gives the label of a field that the message names. */
export function plainWords(message: string, labelOf: (name: string) => string | undefined = () => undefined): string {
  for (const [pattern, reword] of REWORDINGS) {
    const match = pattern.exec(message);
    if (match) return reword(...match.slice(1));
  }
  return message.replace(CODE_NAME, (written, option?: string, name?: string) => {
    const label = labelOf(name ?? option?.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()) ?? "");
    return label ? `“${label}”` : written;
  });
}
