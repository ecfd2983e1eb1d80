import fc from "fast-check";

const AWKWARD_TEXTS = [
  ...[
    "",
    " ",
    "\0",
    "\ud83d",
    "\ufeff",
    "\u2028",
    "\r",
    "\n",
    '"',
    "'",
    ",",
    "\\",
    "(",
    "花生",
    "😀",
    "__proto__",
    "constructor",
  ],
  ...[
    "user",
    "assistant",
    "tool",
    "system",
    "text",
    "tool-call",
    "tool-result",
    "tool_use",
    "tool_result",
    "image",
    "content",
  ],
  ...[
    "0000-00-00",
    "9999-12-31T23:59:59-23:59",
    "1000-01-01T00:00+23:59",
    "2024-03-10 14:05 +99:99",
    "31/02/24",
    "1e999",
  ],
  ...["March 3, 275760", "3 March 0001 25:00", "data:image/png;base64,AAAA", "00000000-0000-0000-0000-000000000000"],
];
const AWKWARD_NUMBERS = [0, -1, 0.5, 45_000, 2 ** 31, 2 ** 53, 1e308, -1e308, 1e-320];
/** Objects that cannot be made into text, or that a careless copy would take for its own prototype. */
const AWKWARD_OBJECTS = [
  '{"toString":1,"valueOf":1}',
  '{"__proto__":{"role":"user"}}',
  '{"toJSON":1}',
  '{"length":1e9}',
  "[".repeat(70) + "]".repeat(70),
  "[[]]",
  "[null]",
  "{}",
];

/** Long runs of one short text show up patterns that backtrack. */
const run = fc
  .tuple(
    fc.constantFrom("", "2024-03-10 14:05", "March"),
    fc.constantFrom(" ", "(", " (", "1", "a", "a ", ".", '"', "[", "\n", "\u0301"),
    fc.constantFrom(300, 60_000),
  )
  .map(([start, unit, count]) => `${start}${unit.repeat(count)}x`);

const value: fc.Arbitrary<unknown> = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...AWKWARD_TEXTS) },
  { weight: 3, arbitrary: fc.constantFrom<unknown>(null, true, undefined, ...AWKWARD_NUMBERS) },
  { weight: 3, arbitrary: fc.constantFrom(...AWKWARD_OBJECTS).map((json) => JSON.parse(json)) },
  { weight: 2, arbitrary: fc.jsonValue({ maxDepth: 2 }) },
  { weight: 1, arbitrary: run },
);

type Holder = Record<string, unknown>;

function placesIn(holder: unknown): [Holder, string][] {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.entries(holder).flatMap(([key, inner]) => [
    [holder as Holder, key] as [Holder, string],
    ...placesIn(inner),
  ]);
}

const valueChange = fc.record({ place: fc.noBias(fc.nat()), from: fc.option(fc.noBias(fc.nat()), { freq: 2 }), value });

/** Sound JSON in which a few values are replaced: by awkward ones, or by others from elsewhere in it. */
export function mutatedJson<T>(sound: T): fc.Arbitrary<T> {
  return fc.array(valueChange, { minLength: 1, maxLength: 3 }).map((changes) => {
    const copy = structuredClone(sound);
    for (const change of changes) {
      const places = placesIn(copy);
      const [holder, key] = places[change.place % places.length] as [Holder, string];
      const [donor, donated] = places[(change.from ?? 0) % places.length] as [Holder, string];
      holder[key] = structuredClone(change.from !== null && change.from % 2 === 0 ? donor[donated] : change.value);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

const insertion = fc.oneof(
  fc.constant(Buffer.from(`"deep":${"[".repeat(20_000)}${"]".repeat(20_000)},`)),
  fc.oneof(fc.constantFrom("", ...AWKWARD_TEXTS), run).map((text) => Buffer.from(text)),
  fc.uint8Array({ maxLength: 3 }),
);
const byteChange = fc.record({
  at: fc.noBias(fc.nat()),
  removed: fc.constantFrom(0, 0, 1, 2, 20, 1e6),
  inserted: insertion,
});

/** A sound file with a few stretches cut out, put in or overwritten. */
export function mutatedBytes(sound: Buffer): fc.Arbitrary<Buffer> {
  return fc.array(byteChange, { minLength: 1, maxLength: 3 }).map((changes) =>
    changes.reduce((bytes, { at, removed, inserted }) => {
      const start = at % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(start + removed)]);
    }, sound),
  );
}
