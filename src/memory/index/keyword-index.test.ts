import { expect, test } from "vitest";
import { termOf } from "@/memory/core/text/keywords";
import { topicWordsOf } from "@/memory/core/text/languages";
import { KeywordIndex } from "./keyword-index";

test.each([
  ["¿Dónde vivo?", "Ahora vivimos en Sevilla.", "La vivienda es cara."],
  ["Где я живу?", "Мы живём в Москве.", "Это животное спит."],
  ["Wo sind die Häuser?", "Das Haus ist alt.", "Die Hausaufgaben sind schwer."],
])("%s finds another form of its word ahead of a longer word", (query, wanted, other) => {
  const index = new KeywordIndex();
  for (const [docId, text] of [wanted, other].entries()) index.add(docId, text);
  const terms = topicWordsOf(query).map(({ word, stem }) => ({ term: termOf(word), stem, weight: 5 }));
  const [form, longer] = index.search(terms).scores;
  expect(form).toBeGreaterThan(longer * 1.5);
});
