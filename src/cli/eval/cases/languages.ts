import { type Case, chat, other, user, userNot } from "../case";

export const languages: Case[] = [
  {
    name: "Spanish",
    later: chat("Vivo en Sevilla y soy enfermera."),
    must: [user(/viv|resid/, /sevilla/), user(/enfermer/)],
  },
  {
    name: "French",
    later: chat("J'habite à Nantes et je suis allergique aux noix."),
    must: [user(/habit|vit|résid/, /nantes/), user(/allergi(que|e)/, /noix/)],
  },
  {
    name: "a German update",
    earlier: chat("Ich wohne in Bremen."),
    later: chat("Ich bin umgezogen und wohne jetzt in Dresden."),
    must: [user(/wohn|leb|gezogen/, /dresden/)],
    may: [user(/umgezogen$/)],
    stale: [user(/bremen/)],
  },
  {
    name: "a Portuguese update",
    earlier: chat("Eu trabalho na Lumeo."),
    later: chat("Saí da Lumeo e agora trabalho na Brisamar."),
    must: [user(/trabalh/, /brisamar/)],
    may: [userNot(/lumeo/)],
    stale: [user(/lumeo/)],
  },
  { name: "Chinese", later: chat("我住在成都，我对芒果过敏。"), must: [user(/住/, /成都/), user(/过敏/, /芒果/)] },
  { name: "Japanese", later: chat("私は札幌に住んでいます。"), must: [user(/住/, /札幌/)] },
  {
    name: "an Italian denial",
    later: chat("Non mangio pesce. Cosa posso cucinare stasera?"),
    must: [userNot(/pesce/)],
    never: [user(/pesce/)],
  },
  {
    name: "a Russian third party",
    later: chat("Мой брат живёт в Казани, а я живу в Томске."),
    must: [other(/брат/, /казан/), user(/жив/, /томск/)],
    may: [user(/брат$/)],
    never: [user(/казан/)],
  },
];
