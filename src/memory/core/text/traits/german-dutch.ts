import { anyOf, type Cues } from "./cues";

/** A few words, none of which denies. */
const DE_GAP = "(?:(?!nicht|kein|nie)[\\w-]+ ){0,3}?";
const DE_RELATIVE = "(?:tochter|sohn|kind|kinder|frau|mann|partner(?:in)?|freundin|baby)";
const DE_IS = `(?:ich bin|bin ich|^bin|und bin|wir sind|(?:meine?|unsere?) ${DE_RELATIVE} (?:ist|sind))`;
const DE_HAS = `(?:ich habe?|habe? ich|und habe|ich leide (?:an|unter)|(?:meine?|unsere?) ${DE_RELATIVE} (?:hat|haben))`;
const DE_FOOD =
  "(?:\\w*fleisch|fisch|milch\\w*|gluten|laktose|\\w*nusse|eier|alkohol|zucker|weizen|kase|meeresfruchte|tierischen produkte)";
const DE_DIETER = "(?:vegan(?:er|erin)?|vegetari(?:sch|er|erin)|pescetari\\w+|glutenfrei|laktosefrei|halal|koscher)";
const DE_VERB =
  anyOf(`antworten?, schreibe?n?, sprich, sprechen, rede, verwenden?, benutzen?, nutzen?, gib, geben, nennen?, zeigen?, erklaren?,
  halte?n?, fasse?n?, fugen?, rechnen?, formatieren?, vermeiden?, erwahnen?, frage?n?, duzen?, siezen?, verzichten?, schlage?n?, empfiehl`);
const DE_LASTING =
  "(?:immer|stets|nie|niemals|ab (?:jetzt|sofort|heute)|von (?:nun|jetzt) an|in zukunft|(?:zu)?kunftig|grundsatzlich)";
const DE_LANGUAGE = "(?:deutsch|englisch|franzosisch|spanisch|italienisch|turkisch|russisch)";

export const german: Cues = {
  common: [
    "ich|bin|ist|und|nicht|meine?|bitte|danke|wir|immer|auf|mich|mir|der|das|keine?|hallo|wie|wieder|jetzt|dank|guten|tschuss|antworte|alles",
  ],
  courtesy: ["(?:(?:bitte|und|also|ok|ach|ubrigens|danke),? )+"],
  instruction: [
    `(?:^|, )${DE_VERB}(?! ich| wir) (?:[\\w-]+ ){0,5}${DE_LASTING}`,
    `^${DE_LASTING},? (?:bitte|${DE_VERB}(?! ich| wir)|nur|keine?|auf|(?!ich|wir)\\w+ (?!ich|wir)(?:\\w+ ){0,4}${DE_VERB}(?=\\W*$))`,
    `(?:du sollst|(?:kannst|konntest) du|ich mochte, dass du) (?:\\w+ ){0,3}${DE_LASTING}`,
    `^(?:immer )?wenn ich [^,]{1,60}frage, (?:dann )?${DE_VERB}|halte? (?:deine|die) antworten|ich (?:bevorzuge|mochte|will) (?:kurze|knappe|ausfuhrliche) antworten`,
  ],
  style: [
    `^(?:antworten?|sprich|rede|schreib mir)(?: \\w+){0,3} ${DE_LANGUAGE}|^(?:jetzt )?wieder (?:auf )?${DE_LANGUAGE}|^(?:duze?|sieze) mich|^du kannst mich (?:\\w+ )?duzen|^keine emojis|^fass dich kurz`,
  ],
  condition: ["wenn ich|wenn es um|bei fragen"],
  oneOff: ["diesmal|dieses mal|(?:fur|in) diese[nmrs]?|nur heute"],
  withdrawal: ["(?:du (?:musst|brauchst)) .{0,60}(?:nicht|keine?) .{0,40}mehr|^hor auf|^vergiss (?:die|das|was|meine)"],
  allergy: [
    `(?:${DE_IS}|ich reagiere) ${DE_GAP}(?:allergisch|\\w*intolerant|\\w*allergiker(?:in)?)`,
    `${DE_HAS} ${DE_GAP}(?:\\w*allergien?|\\w*intoleranz|\\w*unvertraglichkeit|zoliakie)|ich vertrage keine?n?`,
  ],
  diet: [
    `(?:${DE_IS}|ich (?:lebe|esse|ernahre mich)) ${DE_GAP}${DE_DIETER}|(?:ich (?:esse|trinke|darf)|wir essen) (?:\\w+ )?keine?n? ${DE_FOOD}`,
  ],
  access: [
    `${DE_IS} ${DE_GAP}(?:blind|gehorlos|taub|schwerhorig|farbenblind|sehbehindert|gehbehindert|legastheniker(?:in)?|rollstuhl\\w*)`,
    `ich (?:sitze|nutze|benutze|brauche) ${DE_GAP}(?:rollstuhl|screenreader|rollator|horgerate?)`,
  ],
  name: ["ich heisse|mein name ist|nenne? mich|du kannst mich \\w+ nennen"],
  speaks: [`meine muttersprache|ich spreche (?:\\w+ ){0,2}${DE_LANGUAGE}`],
  home: [
    `(?:ich (?:wohne|lebe)|(?:wohne|lebe) ich|und (?:wohne|lebe)|wir (?:wohnen|leben)|(?:wohnen|leben) wir) (?:(?!nicht)\\w+ ){0,4}?in ([a-z]+)`,
    `(?:${DE_IS}|sind wir) ${DE_GAP}nach [\\w -]{2,30} (?:um)?gezogen`,
  ],
  work: [
    `(?:ich arbeite|arbeite ich|und arbeite) ${DE_GAP}(?:als|bei)|von beruf`,
    `${DE_IS} (?:\\w*(?:lehrer|entwickler|ingenieur|arzt|pfleger|student|anwalt|architekt|designer|berater|rentner|informatiker)(?:in)?|krankenschwester)`,
  ],
  allergyEnded: [`${DE_IS} (?:\\w+ ){0,3}nicht (?:mehr )?(?:\\w+ ){0,2}allergisch|${DE_HAS} keine \\w*allergie mehr`],
  dietEnded: [
    `(?:ich esse|esse ich) ${DE_GAP}wieder ${DE_FOOD}|(?:${DE_IS}|ich lebe) (?:nicht mehr|keine?) ${DE_DIETER}`,
  ],
  accessEnded: ["ich brauche (?:keinen|den) (?:rollstuhl|rollator) (?:nicht )?mehr"],
  homeEnded: ["ich (?:wohne|lebe) nicht mehr in"],
  workEnded: ["ich arbeite nicht mehr|ich habe (?:\\w+ ){0,3}gekundigt|ich bin (?:jetzt )?arbeitslos"],
  preference: [
    "ich (?:mag|liebe|hasse|bevorzuge|meide|vermeide)|(?:mag|liebe|hasse) ich|ich \\w+ (?:nicht )?(?:gerne?|lieber|am liebsten)|meine? lieblings\\w+",
  ],
  health: [
    "diagnos\\w+|depression\\w*|krebs|\\w*therapie|therapeut\\w*|medikament\\w*|tabletten|schwanger\\w*|fehlgeburt|panikattacken?|angststorung|antidepressiva",
  ],
  money: ["mein (?:gehalt|einkommen|kredit|kontostand)|schulden|ich verdiene|\\w*insolvenz|ersparnisse"],
  intimate: ["scheidung|scheiden|geschieden|affare|fremdgegangen|uns getrennt|sorgerecht|schwul|lesbisch"],
  legal: ["verhaftet|festgenommen|vorbestraft|vorstrafe|angeklagt|verklagt|gerichtstermin|bewahrung|gefangnis"],
  secret: [
    "\\w*(?:passwort|kennwort|geheimzahl|pin|turcode|zugangscode|kontonummer)(?: \\w+){0,3}?(?: ist| lautet|(?=:))",
  ],
  unreal: ["wenn|falls|ob|angenommen|stell dir vor|sagte?|meinte?|schrieb|vielleicht|fruher|ubersetze"],
  conjunction: ["aber|weil|denn|da"],
  clause: [
    "(?:(?:und|aber) )?(?:ich|wir|meine?|unsere?|das|es|kannst|was|wie|bitte|hast|gib|antworte)|aber|weil|denn|also|deshalb",
  ],
  relative: [`(?<=(?:meine?|unsere?) )${DE_RELATIVE}`],
  fiction: [
    "rollenspiel|^stell dir vor|tu so|(?:ubersetz|korrigier|schrieb|schreibt|text|mail|nachricht)\\w*[^:]{0,60}(?=:)",
  ],
  pleasantry: [
    "hallo|guten (?:morgen|tag|abend)|danke(?:schon)?|vielen dank|schon|sehr|dir|bitte|ja|nein|gut|prima|alles klar|genau|tschuss|gerne?",
  ],
  request: ["^(?:was|wie|wer|wo|warum|welche\\w?|kannst du|schreibe?|erklare?|gib mir|zeige?|hilf)"],
  telling: ["mein\\w*|unser\\w*|ich (?:bin|habe|war)|wir"],
};

const NL_GAP = "(?:(?!niet|geen|nooit)[\\w-]+ ){0,3}?";
const NL_RELATIVE = "(?:dochter(?:tje)?|zoon(?:tje)?|kind|kinderen|vrouw|man|partner|vriendin)";
const NL_IS = `(?:ik ben|ben ik|en ben|(?:we|wij) zijn|(?:mijn|onze) ${NL_RELATIVE} (?:is|zijn))`;
const NL_FOOD = "(?:\\w*vlees|vis|zuivel|melk|gluten|lactose|noten|eieren|alcohol|suiker|kaas)";
const NL_DIETER = "(?:vegan|veganist(?:isch)?|vegetari(?:er|sch)|pescotarier|glutenvrij|lactosevrij|halal|koosjer)";
const NL_VERB =
  "(?:antwoord|reageer|schrijf|spreek|praat|gebruik|geef|noem|toon|leg|houd?|voeg|vermeld|vermijd|vraag|zet|reken)";
const NL_LASTING = "(?:altijd|nooit|voortaan|vanaf (?:nu|vandaag)|in het vervolg|standaard)";
const NL_LANGUAGE = "(?:nederlands|engels|duits|frans|spaans)";

export const dutch: Cues = {
  common: [
    "ik|mijn|het|een|niet|geen|altijd|nooit|voortaan|vanaf|bedankt|dank|dankjewel|hoi|graag|wij|zijn|weer|alsjeblieft|noem|wat|hoe|je",
  ],
  courtesy: ["(?:(?:alsjeblieft|graag|en|oke|trouwens),? )+"],
  instruction: [
    `(?:^|, )${NL_VERB}(?! ik| we) (?:[\\w-]+ ){0,5}${NL_LASTING}|^${NL_LASTING},? (?:graag|${NL_VERB}(?! ik| we)|alleen|geen|in het)`,
    `(?:wil|kun|kan) je (?:\\w+ ){0,2}${NL_LASTING}|^als ik [^,]{1,60}vraag[^,]{0,40}, ${NL_VERB}|houd? (?:je|de) antwoorden`,
  ],
  style: [
    `^(?:antwoord|spreek|praat|reageer)(?: \\w+){0,4} ${NL_LANGUAGE}|^weer (?:in het )?${NL_LANGUAGE}|^geen emoji`,
  ],
  condition: ["als ik|wanneer ik"],
  oneOff: ["deze keer|(?:voor|in) (?:deze|dit)"],
  withdrawal: ["je hoeft .{0,60}(?:niet|geen) .{0,40}meer|^stop met|^vergeet (?:de|die|wat)"],
  allergy: [
    `${NL_IS} ${NL_GAP}(?:allergisch|\\w*intolerant)`,
    `(?:ik heb|en heb|mijn ${NL_RELATIVE} heeft) ${NL_GAP}(?:\\w*allergie|\\w*intolerantie|coeliakie)`,
  ],
  diet: [`(?:${NL_IS}|ik eet) ${NL_GAP}${NL_DIETER}|ik (?:eet|drink|mag) geen ${NL_FOOD}`],
  access: [
    `${NL_IS} ${NL_GAP}(?:blind|doof|slechthorend|slechtziend|kleurenblind|dyslectisch)|ik (?:zit|gebruik) ${NL_GAP}(?:rolstoel|schermlezer|rollator)`,
  ],
  name: ["ik heet|mijn naam is|noem (?:me|mij)"],
  speaks: [`mijn moedertaal|ik spreek (?:\\w+ ){0,2}${NL_LANGUAGE}`],
  home: [
    `(?:ik woon|woon ik|en woon|(?:we|wij) wonen) ${NL_GAP}in|${NL_IS} ${NL_GAP}(?:naar [\\w -]{2,30} verhuisd|verhuisd naar)`,
  ],
  work: [
    `(?:ik werk|werk ik|en werk) ${NL_GAP}(?:als|bij)|van beroep|${NL_IS} \\w*(?:leraar|lerares|docent|ontwikkelaar|ingenieur|arts|verpleegkundige|student|advocaat)`,
  ],
  allergyEnded: [`${NL_IS} (?:toch )?niet (?:meer |langer )?allergisch`],
  dietEnded: [`ik eet ${NL_GAP}weer ${NL_FOOD}|${NL_IS} (?:geen|niet meer|niet langer) ${NL_DIETER}`],
  accessEnded: ["ik (?:heb|gebruik) geen (?:rolstoel|rollator) meer"],
  homeEnded: ["ik woon niet (?:meer|langer) in"],
  workEnded: ["ik werk niet (?:meer|langer)|ik heb ontslag genomen|ik ben (?:ontslagen|werkloos)"],
  preference: [
    "ik houd? (?:\\w+ )?van|ik haat|ik heb een hekel|ik \\w+ (?:niet graag|graag|liever|het liefst)|mijn (?:favoriete|lievelings\\w+|voorkeur)",
  ],
  health: [
    "diagnose|depressie\\w*|kanker|therapie|medicijn\\w*|medicatie|zwanger\\w*|miskraam|paniekaanval\\w*|antidepressiva",
  ],
  money: ["mijn (?:salaris|inkomen|hypotheek|spaargeld)|schulden|ik verdien|failliet"],
  intimate: ["\\w*scheiding|scheiden|gescheiden|vreemdgegaan|seks|uit elkaar"],
  legal: ["gearresteerd|strafblad|rechtszaak|veroordeeld|gevangenis"],
  secret: ["\\w*(?:wachtwoord|pincode|toegangscode|rekeningnummer|bsn)(?: \\w+){0,3}?(?: is|(?=:))"],
  unreal: ["als|stel|zei|zegt|schreef|misschien|vroeger|vertaal"],
  conjunction: ["maar|omdat|want"],
  clause: ["(?:(?:en|maar) )?(?:ik|we|wij|mijn|onze|het|dat|kun|wat|hoe|heb|geef)|maar|omdat|want|dus"],
  relative: [`(?<=(?:mijn|onze) )${NL_RELATIVE}`],
  fiction: ["rollenspel|^stel je voor|doe alsof|(?:vertaal|verbeter|schreef|tekst|mail|bericht)\\w*[^:]{0,60}(?=:)"],
  pleasantry: [
    "hoi|hallo|goedemorgen|bedankt|dank(?: je| u)?(?: ?wel)?|dankjewel|ja|nee|oke|prima|goed|top|graag|alsjeblieft|doei",
  ],
  request: ["^(?:wat|hoe|wie|waar|waarom|welke|kun je|schrijf|geef|leg|help)"],
  telling: ["mijn|onze|ik (?:ben|heb|was)|wij"],
};
