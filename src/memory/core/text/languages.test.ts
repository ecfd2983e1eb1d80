import { expect, test } from "vitest";
import { wordsOf } from "./keywords";
import { languageOf, listPlaceIn, topicWordsOf } from "./languages";

const topicOf = (query) => topicWordsOf(query).map(({ word, stem }) => stem ?? word);

test.each([
  ["Where do I live?", "en", ["live"]],
  ["Did the plant die?", "en", ["plant", "die"]],
  ["son birthday", "en", ["son", "birthday"]],
  ["Reverse a list in C.", "en", ["reverse", "list", "c"]],
  ["laptop budget", "en", ["laptop", "budget"]],
  ["Wo wohne ich?", "de", ["wohn"]],
  ["Was kosten die Häuser?", "de", ["kost", "haus"]],
  ["¿Dónde trabajo?", "es", ["trabaj"]],
  ["Où est l'hôtel ?", "fr", ["hotel"]],
  ["Onde eu moro?", "pt", ["mor"]],
  ["Dove abito io?", "it", ["abit"]],
  ["Waar woon ik?", "nl", ["won"]],
  ["Где я живу?", "ru", ["жив"]],
  ["Москве", "ru", ["москв"]],
  ["花生是什么", "zh", ["花生", "生是", "是什", "花", "生"]],
])("%s is in %s, and about %j", (query, code, topic) => {
  expect([languageOf(query).code, topicOf(query)]).toEqual([code, topic]);
});

test.each([
  ["Where does Will work?", ["will", "work"]],
  ["my trip to the US", ["trip", "us"]],
  ["Will it rain? Can I go?", ["rain", "go"]],
  ["WHERE WILL I WORK", ["work"]],
])("%s is about %j", (query, topic) => {
  expect(topicOf(query)).toEqual(topic);
});

test("an elided article is no part of its word", () => {
  expect(wordsOf("L’hôtel dell'amico, I'm at O'Hare")).toEqual(["hotel", "amico", "i'm", "at", "o'hare"]);
});

test.each([
  ["What was the second restaurant?", 2],
  ["Tell me more about option 3", 3],
  ["the 12th one", 12],
  ["Wie hieß das dritte Hotel?", 3],
  ["Which restaurant?", null],
])("%s asks for place %s", (query, place) => {
  expect(listPlaceIn(query)).toBe(place);
});
