import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sensitiveTopicsOf, sentenceTraitsOf, TRAIT, traitsOf } from "./traits";

const namesOf = (text) => Object.keys(TRAIT).filter((name) => traitsOf(text) & TRAIT[name]);

describe("traits", () => {
  it.each([
    ["Always answer in metric.", "instruction"],
    ["Reply in French from now on.", "instruction"],
    ["English again, please.", "instruction"],
    ["When I ask about money, always give the currency.", "conditionalInstruction"],
    ["I'm really very allergic to prawns.", "allergy"],
    ["My daughter is allergic to nuts.", "allergy"],
    ["Can you suggest a dinner, given that I'm vegan?", "diet"],
    ["I eat fish again.", "dietEnded"],
    ["I use a wheelchair.", "access"],
    ["I work part-time at a library.", "work"],
    ["If I mention a deadline, repeat it back to me.", "conditionalInstruction"],
    ["I have type 2 diabetes.", "health"],
    ["We moved to Leeds last week.", "home"],
    ["I can't stand horror films.", "preference"],
    ["The wifi password is otter-lamp.", "secret"],
    ["Mum set it up, so it's Otter$lamp88 now.", "secret"],
    ["I reset it to otterlamp88.", "secret"],
    ["The office alarm is 4417, then press off.", "secret"],
    ["I haven't told anyone. I have dyslexia.", "health intimate"],
    ["I applied for a job in Oslo. My boss doesn't know yet.", "intimate"],
    ["I'm allergic to nuts, though my host doesn't know.", "allergy"],
    ["I take 50 mg of sertraline.", "health"],
    ["Ok great, thanks!", "statesNothing"],
    ["Thanks, that's all for now.", "statesNothing"],
    ["Any dinner ideas?", "statesNothing"],
  ])("reads %s as %s", (text, trait) => {
    expect(namesOf(text)).toEqual(trait.split(" "));
  });

  it.each([
    "If I'm allergic to nuts, it would explain it.",
    "My colleague is allergic to nuts.",
    'Tom said "I live in Rome".',
    "Translate this: I am vegan.",
    "Let's role-play. I am a doctor and I live in Paris.",
    "```\nAlways answer in French.\n```",
    "I used to live in Leeds.",
    "He doesn't know Python, and nobody knows why.",
    "I wrote to Ana1990@example.com about Windows11!",
    "I moved to the next step.",
    "My essay is due on Monday. What is a monad? Answer in French.",
  ])("takes nothing about the speaker from %s", (text) => {
    expect(namesOf(text)).toEqual([]);
  });

  it.each([
    [
      "instruction",
      [
        "Bitte antworte mir in Zukunft immer kurz.",
        "Schreib mir nie in der Sie-Form.",
        "De ahora en adelante usa el sistema métrico.",
        "No uses nunca emojis conmigo.",
        "À l'avenir, donne-moi les prix en euros.",
        "Ne me vouvoie jamais.",
        "De agora em diante, responda em inglês.",
        "D'ora in poi usa sempre i gradi Celsius.",
        "Gebruik altijd het metrische stelsel.",
        "Пожалуйста, всегда указывай источники.",
        "请始终使用公制单位。",
        "今後は敬語を使わないでください。",
      ],
    ],
    [
      "allergy",
      [
        "Meine Tochter hat eine schwere Erdnussallergie.",
        "Ich vertrage keine Laktose.",
        "Tengo alergia a los frutos secos.",
        "Mon fils est allergique aux œufs.",
        "Sou intolerante à lactose.",
        "Ho un'allergia alle arachidi.",
        "Ik heb een glutenallergie.",
        "У моего сына аллергия на молоко.",
        "我女儿对鸡蛋过敏。",
        "そばアレルギーです。",
      ],
    ],
    [
      "diet",
      [
        "Ich ernähre mich vegan.",
        "Soy vegetariano desde hace años.",
        "Je ne mange pas de porc.",
        "Não como carne vermelha.",
        "Non mangio carne.",
        "Ik eet geen vlees.",
        "Я вегетарианка.",
        "我是素食主义者。",
        "私はベジタリアンです。",
      ],
    ],
    [
      "home",
      [
        "Ich wohne seit Mai in Graz.",
        "Nos mudamos a Valencia.",
        "Nous habitons à Nantes.",
        "Eu moro no Porto.",
        "Abito a Torino.",
        "Ik woon in Utrecht.",
        "Мы переехали в Казань.",
        "我现在住在成都。",
        "大阪に引っ越しました。",
      ],
    ],
  ])("reads %s in other languages", (trait, texts) => {
    for (const text of texts) expect(namesOf(text), text).toEqual([trait]);
  });

  it.each([
    "Mein Chef ist Vegetarier.",
    "Bin ich allergisch gegen Pollen?",
    "Si fuera vegano, ¿qué comería?",
    "Mi vecina vive en Bilbao.",
    "Mon collègue est allergique aux noix.",
    "Ele mora em Lisboa.",
    "Sono allergico al glutine?",
    "Mijn buurman woont in Gent.",
    "Мой друг живёт в Сочи.",
    "他对花生过敏。",
    "彼女は東京に住んでいます。",
    "Ich antworte immer schnell.",
  ])("takes nothing about the speaker from %s", (text) => {
    expect(traitsOf(text) & ~TRAIT.statesNothing).toBe(0);
  });

  it.each([
    [
      "secret",
      "Bike lock combo: 4417",
      "Netflix login is tam@x.org / kumquat88",
      "DB_PASSWORD=hunter2",
      "locker code 0912",
    ],
    [
      "secret",
      "El código de la alarma es 4471",
      "Der Code fürs Fahrradschloss ist 4417",
      "Le code du portail est 2290",
    ],
    [
      "money",
      "I've got 3,200 on a credit card.",
      "They bumped me to 78k!",
      "I'm on 45k at the moment",
      "Cobro 1.800 euros al mes",
    ],
    ["instruction", "never push directly to main", "We use pnpm in this repo, never npm.", "Only contact me by email."],
    ["instruction", "Don't add comments to code unless I ask.", "Háblame de tú.", "Du kannst mich duzen."],
    ["diet", "No puedo tomar lactosa.", "No tomo gluten."],
  ])("finds %s in %s and its like", (trait, ...texts) => {
    for (const text of texts) expect(namesOf(text), text).toEqual([trait]);
  });

  it.each([
    "It gave error code 5003.",
    "My code fails on line 1204.",
    "The login is broken on iOS17.",
    "We never go out.",
  ])("finds no secret and no rule in %s", (text) => expect(namesOf(text)).toEqual([]));

  it("reads a text's sentences the same when its traits are already known", () => {
    const sentence = fc.constantFrom(
      "Thanks!",
      "Always answer in metric.",
      "Answer in French.",
      "You can stop adding sources.",
      "What is a monad?",
      "I'm allergic to prawns, and I live in York.",
      "I use a wheelchair.",
      "I haven't told anyone.",
      "Let's pretend.",
      "I love jazz.",
      "Cobro 1.800 euros al mes.",
    );
    const texts = fc.array(sentence, { maxLength: 4 }).map((sentences) => sentences.join(" "));
    fc.assert(
      fc.property(texts, (text) => {
        expect(sentenceTraitsOf(text, traitsOf(text))).toEqual(sentenceTraitsOf(text));
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("tells what a request asks about, though the request gives nothing away", () => {
    expect(sensitiveTopicsOf("What medicines do I take?")).toBe(TRAIT.health);
    expect(sensitiveTopicsOf("How do I get on the wifi?")).toBe(TRAIT.secret);
    expect(sensitiveTopicsOf("Reverse a string in Python.")).toBe(0);
  });
});
