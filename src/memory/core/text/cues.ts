// Words that show what kind of thing a text asks or tells. They are signals among many, so where a language has none
// here, the ranking does without them.

function anyWord(words: string): RegExp {
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${words.trim().split(/,\s+/).join("|")})(?![\\p{L}\\p{N}])`, "iu");
}

const UNITS = "(?:minute|hour|day|night|week|weekend|fortnight|month|year|summer|winter|spring|autumn|fall)s?";
const MONTHS = "january, february, march, april, june, july, august, september, october, november, december";
const SAID = `(?:sa(?:y|id)|t(?:ell|old)|g[ai]ve|wr[io]te|sen[dt]|ma[dk]e|c[ao]me up|found|
  (?:suggest|recommend|mention|list|explain|offer|draft|show|creat|provid|promis|propos|describ|advis|quot|nam|rais)(?:e?d|e)?)`;

const FIRST_PERSON =
  anyWord(`i, my, we, our, mine, ich, mein\\p{L}*, wir, unser\\p{L}*, je, j'\\p{L}+, mon, ma, mes, nous,
  yo, mis?, tengo, soy, estoy, voy, vivo, trabajo, tenho, sou, estou, moro, ho, sono, eu, meu, minha, mi[oa], ik, mijn, я, мо[йяеёи], мы`);

export const CUES = {
  firstPerson: new RegExp(`${FIRST_PERSON.source}|我|私|僕`, "iu"),
  question: /[?？؟]["'”’)*\s]*$/,
  number: anyWord("\\p{N}\\S*, two, three, four, five, six, seven, eight, nine, ten, twice, dozen, hundred, thousand"),
  time: anyWord(`yesterday, today, tonight, tomorrow, ago, recently, (?:last|next|this|past|few|\\d+) ${UNITS},
    (?:mon|tues|wednes|thurs|fri|satur|sun)days?, ${MONTHS}, (?:19|20)\\d\\d, \\d+(?:st|nd|rd|th)`),
  /** It may replace something said before. */
  change:
    anyWord(`now, nowadays, these days, no longer, any ?more, instead, actually, after all, as of, make (?:that|it),
    (?:chang|mov|switch|updat|rais|lower|increas|reduc|extend|postpon|reschedul|adjust|revis|upgrad|replac|cancell?)ed,
    (?:pushed|put|brought) (?:\\w+ ){0,3}(?:back|forward|up|down), (?:up|down) to, stopped, quit, sold, fell through,
    correction, scratch that, i meant, new, jetzt, nicht mehr, inzwischen, ahora, ya no, maintenant, désormais, agora,
    adesso, теперь, больше не`),
  /** It clearly replaces something said before. */
  replaces:
    anyWord(`no longer, any ?more, instead, sold, quit, stopped, left, gave up, got rid of, fell through, (?:is|are|\\p{L}+['’]s|called(?: it)?) off, died, passed away, broke up,
    (?:chang|mov|switch|replac|swapp|trad|postpon|reschedul|cancell?|upgrad|downgrad)ed, nicht mehr, verkauft, verschoben, abgesagt, ya no, al final, vendido, cambiado, больше не`),
  /** It puts right what was said just before. */
  corrects:
    anyWord(`i meant, scratch that, correction, my mistake, quer[ií]a decir, quise decir, ich meinte?, je voulais dire,
    (?:quis|queria) dizer, intendevo, volevo dire, ik bedoel(?:de)?, имела? в виду`),
  lastItem:
    /\b(?:the|that) (?:last|final) (?:one|option|suggestion|item|idea|\w+ (?:on|in|of|from) (?:your|the|that) list|(?!time|thing)\w+ you (?:suggested|recommended|listed))\b/i,
  choice: /\b(?:the (?:first|second|third|fourth|fifth|last)(?= one| option| idea|\W*$|[.,!])|(?:option|number) \d\b)/i,
  promise: anyWord("(?:i|we)(?:['’]ll| will|['’]ve| have) (?!to |no |a )\\p{L}+"),
  /** It opens as an answer does, and means little without the question. */
  answer:
    /^\W*(?:yes|yeah|yep|yup|no|nope|nah|sure|correct|exactly|both|neither|never|always|not (?:yet|really)|i (?:do|am|did|have|don't|think so)\W*$|(?:the )?(?:first|second|third|last|former|latter)|ja|nein|oui|non|sí|sim|não|да|нет)(?![\p{L}])|^[是对不]/iu,

  asksWhen: anyWord(
    "when, how long, (?:what|which) (?:date|day|time|month|year), how many (?:days|weeks|months|years)",
  ),
  asksAmount: anyWord("how (?:many|much|old|far|often), number, total, price, cost, budget, percentage"),
  asksPast:
    anyWord(`did, was, were, happened, ha(?:ve|d) (?:i|we), remind, remember, again, last time, earlier, previous(?:ly)?, so far,
    mentioned, discussed, conversations?, summary, summari[sz]e`),
  /** It asks about the conversations themselves, so what the user only asked is wanted too. */
  asksOfTalk:
    anyWord(`ask(?:ed|ing)?, questions?, request(?:s|ed)?, wonder(?:ed|ing)?, mention(?:ed)?, discuss(?:ed)?, talk(?:ed|ing)?,
    sa(?:y|id), chats?, conversations?, summary, summari[sz]e`),
  /** It asks what held before the present value, so superseded facts are wanted. */
  asksFormer: new RegExp(
    `${
      anyWord(`(?:i|we|he|she|they) used? to, former(?:ly)?, previous(?:ly)?, (?:did|was|were) .{1,40} before,
    my (?:old|ex), früher\\p{L}*, vorher, damals, antes(?! de), anterior\\p{L}*, auparavant, ancien\\p{L}*, раньше`)
        .source
    }|以前|之前|前の`,
    "iu",
  ),
  asksAdvice:
    anyWord(`recommend(?:ations?)?, suggest(?:ions?)?, ideas?, should (?:i|we), best, good, tips, advice, help me,
    plan, options, looking for`),
  /** It asks about the user's own life, which "How do I sort a list?" and "Fix my query" do not. */
  asksOfSelf: new RegExp(
    `${
      anyWord(`(?<!how )(?:do|did|am|was|have|had) (?:i|we), (?:what|who|where|when|which|did|does|is|how (?:is|much|many|old)).{0,40} (?:my|our),
    he \\p{L}+[ai]do, he ido, fui`).source
    }|${FIRST_PERSON.source.replace("i|my|we|", "my|")}.{0,80}\\?`,
    "iu",
  ),
  asksUpcoming:
    anyWord(`coming up, upcoming, appointments?, (?:my|our|any) (?:plans|schedule|calendar|diary|agenda), (?:have|got) (?:anything )?(?:planned|booked),
    termine, citas, rendez-vous`),
  asksFood: anyWord(
    "eat, cook\\p{L}*, bak(?:e|ing), recipes?, meals?, dinner, lunch, desserts?, cakes?, snacks?, sugar, comer, receta, azúcar, essen, \\p{L}*rezept, manger, recette",
  ),
  asksPromise: anyWord(
    "(?:you|was i|were we|i was) (?:\\w+ )?(?:promise|agree|commit)\\w*, you(?:'d| would| were going to) do",
  ),
  asksOverview:
    anyWord(`(?:know|remember|learn(?:t|ed)|told you|tell me|stored|have) (?:\\w+ ){0,2}(?:about|of|on) (?:me|myself)(?=\\W*$| so far),
    who am i, what do you (?:know|remember)(?=\\W*$), über mich, sobre mí, sur moi, обо мне`),
  asksAssistant:
    anyWord(`(?<!(?:can|could|would|will|do|should) )you(?:'d|'ve| had| have)? (?:\\w+ )?${SAID.replace(/\s+(?=\()/, "")},
    your (?:\\w+ )?(?:suggestion|recommendation|list|advice|answer|draft|recipe|idea|plan)s?,
    (?:we|our) (?:\\w+ )?(?:discussed|talked|conversation|chat), du (?:\\p{L}+ ){0,3}(?:gesagt|empfohlen|vorgeschlagen),
    dijiste, recomendaste, sugeriste, tu (?:m')?as (?:dit|recommandé|proposé)`),
};
