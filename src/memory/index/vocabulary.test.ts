import fc from "fast-check";
import { expect, test } from "vitest";
import { NumberLists } from "./number-lists";
import { NO_TERM, Vocabulary } from "./vocabulary";

const term = fc.string({ unit: fc.constantFrom("a", "b", "ж", "😀", "\0"), minLength: 1, maxLength: 6 });

test("a vocabulary finds what a list of its terms would, whole or by their start", () => {
  fc.assert(
    fc.property(fc.array(term, { size: "large" }), fc.array(term), (added, asked) => {
      const vocabulary = new Vocabulary();
      const distinct = [...new Set(added)];
      for (const each of added) expect(vocabulary.add(each)).toBe(distinct.indexOf(each));
      for (const each of asked) {
        expect(vocabulary.idOf(each)).toBe(distinct.includes(each) ? distinct.indexOf(each) : NO_TERM);
        if (each.length < 3) continue;
        expect(vocabulary.startingWith(each).sort()).toEqual(distinct.filter((other) => other.startsWith(each)).sort());
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("number lists keep each list's values in order, however their growth interleaves", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(12), fc.integer()), { size: "large" }), (pushes) => {
      const lists = new NumberLists();
      for (const [list, value] of pushes) lists.push(list, value);
      for (let list = 0; list <= 13; list++) {
        const wanted = pushes.filter(([to]) => to === list).map(([, value]) => value);
        expect([...lists.numbers.subarray(lists.startOf(list), lists.endOf(list))]).toEqual(wanted);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});
