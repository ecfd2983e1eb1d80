import { decode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { mentionFinder } from "./mention-finder";
import { mayHaveStem, wordsIn } from "./word-forms";

// The predicate, the object, the sentences that mention it, and those that do not.
test.each([
  ["smokes", "cigars", ["One CIGAR a day."], ["I like cigarettes.", "Smoke alarms beep."]],
  ["visited", "Café Müller", ["We met at cafe muller."], ["A café is near."]],
  ["对过敏", "花生", ["我不吃花生。"], ["我喜欢花。"]],
  ["has phone", "555 0142", ["Call 555-0142.", "Ring 5550142."], ["Room 555."]],
  ["earns", "85000", ["I get 85,000 a year."], ["I ran 85 km."]],
  [
    "earns",
    "85,000",
    [
      "I get 85k.",
      "They pay $85K.",
      "It is 85 thousand.",
      "Eighty-five grand a year.",
      "Je gagne 85 000 €.",
      "$85,000.00 net",
    ],
    ["I get 185k.", "I get 8.5k.", "It weighs 85 kg.", "I ran 85k.", "We sold 85,000,000."],
  ],
  ["earns", "85k", ["I get 85,000.", "Still on 85k.", "年薪8.5万。", "Получаю 85 тысяч."], ["I am 85."]],
  ["earns", "85,000 euros a year", ["I get 85k.", "It is 85000 gross."], ["It cost 20 euros."]],
  ["owes", "$1.2 million", ["The debt is $1.2m.", "It is 1,200,000.", "Around 12 lakh."], ["The wall is 1.2 m high."]],
  ["saved", "5,000", ["I saved 5k."], ["The sofa was 5k."]],
  ["saved", "10,000", ["I have 10k in the bank."], ["The 10k race is on Sunday."]],
  [
    "lives in",
    "Reading",
    [
      "Reading is loud.",
      "Reading gets busy.",
      "Reading feels like home.",
      "Reading has a festival.",
      "Reading schools are full.",
      "I left Reading.",
    ],
    [
      "Reading glasses help me.",
      "Reading glasses, where are they?",
      "i lost my reading glasses",
      "Reading books relaxes me.",
      "Reading a novel calms me.",
    ],
  ],
  [
    "lives in",
    "Bath",
    ["Bath attracts tourists.", "Bath sometimes floods."],
    ["Bath towels are on sale.", "Bath salts sting."],
  ],
  [
    "works at",
    "Apple",
    ["Apple stock fell.", "Apple employees eat free.", "Apple makes phones."],
    ["Apple trees need sun."],
  ],
  ["is", "pregnant", ["My pregnancy is going well."], []],
  ["has", "epilepsy", ["I am epileptic."], []],
  ["banks with", "Bank of Ireland", ["Bank of Ireland rang."], ["We sat by the bank.", "We sat on the river bank."]],
  ["has children", "2", ["My two children swim."], ["I need 2 tickets.", "Children are loud."]],
  ["is vegan", "yes", ["Being vegan is easy."], ["Yes.", "Yes, please."]],
  ["codes in", "Go", ["I code in Go."], ["Let's go."]],
  ["exercises", "daily", ["I exercise daily."], ["I read the daily news."]],
  ["is", "true", [], ["That is true."]],

  [
    "works at",
    "Apple",
    ["Apple pays well.", "I left Apple's campus.", "i work at apple", "My boss at apple is kind."],
    ["I am severely allergic to apples.", "Apples make me ill.", "I baked apple pie.", "i ate an apple"],
  ],
  [
    "is allergic to",
    "apples",
    ["No apple for me.", "Apples make me ill."],
    ["I work at Apple.", "My Apple laptop is slow."],
  ],
  ["has sister", "Rose", ["I called Rose.", "Rose is a nurse."], ["I grow roses.", "Prices rose."]],
  ["has brother", "Will", ["I saw Will.", "Will's flight is late."], ["I will go.", "Will you help?"]],
  ["lives in", "Paris", ["I love paris.", "Paris is loud."], ["The parish is small."]],
  ["has friend", "Julia", ["Julia's dog is ill."], ["I met Julian.", "We go in July."]],
  ["knows", "Romana", [], ["I have been to Romania.", "Romania was lovely."]],
  ["was diagnosed with", "lupus", ["My Lupus is flaring."], []],
  ["работает в", "Магнит", ["В Магните платят мало."], ["Я купил магазин.", "Я купил магнит."]],
  ["работает в", "Роза", ["Я звонил Розе."], ["Я люблю розы."]],
  [
    "works at",
    "Orange",
    [
      "Orange let me go.",
      "Orange is my employer.",
      "Orange gave me a phone.",
      "Orange never pays.",
      "Orange will call.",
    ],
    ["Orange juice upsets my stomach.", "i like orange juice"],
  ],
  ["trabaja en", "Mango", ["Mango paga poco.", "Dejé Mango."], ["Soy alérgica al mango."]],

  [
    "drives",
    "Honda Civic",
    ["I drive a Civic.", "The Civic needs tyres.", "My honda is red."],
    ["We met at the Civic Centre.", "It is a civic duty.", "Tom has a Honda Accord."],
  ],
  ["is married to", "Anna Schmidt", ["Anna is away.", "I rang Dr. Schmidt."], ["I met Anna Kowalski."]],
  ["studied at", "University of Ghent", ["I studied in Ghent."], ["I live in Ghent.", "My son is at university."]],
  ["studied at", "Massachusetts Institute of Technology", ["MIT was hard."], ["I like technology."]],
  ["lives in", "New York", ["New York is loud."], ["I have a new car."]],
  ["has", "type 2 diabetes", ["My diabetes is worse."], ["What type is it?"]],
  ["likes", "green tea", ["Green tea calms me."], ["I like black tea.", "The door is green."]],
  ["likes", "peanut butter", [], ["I am allergic to peanuts.", "We need butter."]],
  ["was diagnosed with", "systemic lupus erythematosus", ["Sun is bad for lupus."], ["It is a systemic risk."]],
  ["开", "本田思域", ["我开思域。"], ["这个区域很大。"]],

  ["живёт в", "Москва", ["Я живу в Москве.", "Люблю Москву.", "я из москвы"], ["Я вижу мост."]],
  ["болеет", "волчанка", ["Я устала от волчанки."], ["В лесу волк."]],
  ["брат", "Павел", ["Я звонил Павлу."], []],
  ["живе в", "Одеса", ["Я в Одесі."], []],
  ["mieszka w", "Warszawa", ["Mieszkam w Warszawie."], []],
  ["mieszka w", "Kraków", ["Jestem z Krakowa."], []],
  ["bydlí v", "Praha", ["Bydlím v Praze."], []],
  ["asuu", "Helsinki", ["Asun Helsingissä."], []],
  ["yaşıyor", "İstanbul", ["İstanbul'da yaşıyorum."], []],
  ["lakik", "Budapest", ["Budapesten lakom."], []],
  ["μένει", "Αθήνα", ["Είμαι κάτοικος Αθήνας."], []],
  ["ist allergisch gegen", "Erdnüsse", ["Bitte nichts mit Erdnüssen."], []],
  ["vient de", "Italie", ["J'adore l'Italie."], []],
  ["tiene hermana", "María", ["Llamé a Maria."], ["Llamé a Mario."]],
  ["يسكن في", "القاهرة", ["أسكن بالقاهرة."], []],
  ["גר", "חיפה", ["אני גר בחיפה."], []],
  ["사는 곳", "서울", ["저는 서울에 살아요."], ["서점에 갔어요."]],
  ["住んでいる", "東京", ["東京に住んでいます。"], ["京都が好きです。"]],
])("%s %s", (predicate, object, mentioning, unrelated) => {
  expect(found({ predicate, object }, [...unrelated, ...mentioning])).toEqual(mentioning);
});

test("the words that stated a fact show how its object is written and shortened", () => {
  const brother = { predicate: "has brother", object: "Alexander", quotes: ["My brother Alex is a vet."] };
  expect(found(brother, ["I rang Alex.", "I like ale."])).toEqual(["I rang Alex."]);
  const hobby = { predicate: "plays", object: "Guitar", quotes: ["I play guitar."] };
  expect(found(hobby, ["I own two guitars."])).toEqual(["I own two guitars."]);
  const car = { predicate: "拥有", object: "本田思域", quotes: ["我买了一辆思域。"] };
  expect(found(car, ["思域很省油。", "这个区域很大。"])).toEqual(["思域很省油。"]);
});

test("the quick test passes a word of any script for each of its stems, and fails unrelated text", () => {
  const vocabulary = Array.from({ length: 10_000 }, (_, n) => decode([n * 19]));
  const odd = "went|children|two|dying|happy|sensibility|1.234.567|C++|ΟΔΟΣ.Α|™Apple|Straße|l’Italie|Павел|ｶﾞｷﾞ|🍕";
  const missed = [...vocabulary, ...odd.split("|")].filter((text) =>
    wordsIn(text).some(({ stems }) => stems.some((stem) => !mayHaveStem([stem])(text))),
  );
  expect(missed).toEqual([]);
  expect(mayHaveStem(["happi", "go"])("A sad day at sea.")).toBe(false);
});

function found(fact, sentences: string[]): string[] {
  const text = sentences.join("\n");
  return (mentionFinder([{ subject: "user", ...fact }])?.(text) ?? []).map(({ start, end }) => text.slice(start, end));
}
