import { anyOf, type Cues } from "./cues";

/**
 * Matches what `anyOf` does. V8 compiles a lookahead once, and a plain list again for each way into it, which
 * for the long lists would take a quarter of a second.
 */
function wordOf(list: string): string {
  const phrases = list.split(/,\s+/).filter((phrase) => /^[^(]* /.test(phrase));
  return `(?=${anyOf(list)}\\b)(?:${[...phrases, "\\w+\\b"].join("|")})`;
}

const ADVERB =
  anyOf(`also, actually, really, now, still, currently, just, very, quite, severely, seriously, highly, mildly,
  slightly, extremely, deathly, badly, strictly, totally, completely, fully, mostly, mainly, generally, usually, always, much,
  absolutely, definitely, personally, strongly, particularly, especially, super, so, both, all, recently, finally, honestly,
  truly, greatly, deeply, firmly, simply, dangerously, terribly, horribly, a bit, a little, kind of, sort of, pretty, unfortunately, apparently, officially`);
const I = `(?:i|we) `;
const I_AM = `(?:i'?m|i am|we're|we are) `;
const I_HAVE = `(?:i've|ive|we've|(?:i|we) (?:have|had got)) (?:got )?`;
const I_DID = `(?:i|we)(?:'ve| have)? `;
const I_DO_NOT = `${I}(?:don'?t|do not|never|can'?t|cannot|can not|won'?t|mustn't|must not|no longer|can no longer) `;
/** "I'm 34 and live in Leeds" leaves out its second "I". */
const AND = "(?:and|but) (?<=^and |\\b(?:i|my name)\\b[^.]{1,70})";
const FEW_WORDS = "(?:[\\w'-]+,? ){0,4}?";

const HOUSEHOLD =
  wordOf(`sons?, daughters?, kids?, child, children, baby, toddler, twins, boy, girl, eldest, oldest, youngest,
  little one, wife, husband, partner, spouse, girlfriend, boyfriend, fiancee?, family, \\w+[- ]year[- ]old`);
/** What someone at the user's table cannot eat binds a recipe as much as what the user cannot. */
const RELATIVE = `(?:my|our|the(?= (?:twins|kids|baby) )) (?:[\\w-]+ ){0,2}?${HOUSEHOLD}(?:,? \\(?\\w+\\)?,?){0,2}?(?: who|[^.?]{1,40}(?:,| and| but) (?:he|she|they))?`;
const IS = `(?:${I_AM}|${AND}am |${RELATIVE}(?:'s|'re| is| are) )`;
const HAS = `(?:${I_HAVE}|${AND}have |${RELATIVE}(?: has| have|'s got) (?:got )?|${I}suffer from |${I_DID}(?:developed|(?:was|been|got) diagnosed (?:with|as)) )(?!no |not |never |to |had |a question)`;

const FOOD =
  wordOf(`red meat, meat, pork, beef, lamb, chicken, poultry, bacon, ham, fish, seafood, shellfish, prawns?, shrimps?, eggs?,
  dairy, milk, cheese, lactose, gluten, wheat, tree nuts?, (?:pea|wal|hazel)?nuts?, soya?, sesame, sugar, carbs, alcohol, caffeine, gelatine?,
  animal products, onions?, garlic, grapefruit, nightshades?, mushrooms?, legumes, grains, salt, sodium`);
const DIETER = anyOf(`vegan, vegetarian, veggie, pesc[ae]tarian, plant[- ]based, teetotal(?:l?er)?, keto, paleo,
  (?:gluten|dairy|lactose|nut|sugar|alcohol|meat)[- ]free, kosher, halal, jain`);
const DIET = `(?:${DIETER}|ketogenic|low[- ]\\w+|no[- ]\\w+|\\w+-free|carnivore|mediterranean|renal|diabetic|fodmap|whole30|dash|raw)`;
const NOT_A_THING =
  "(?! (?:restaurant|chef|cook|food|recipe|blog|cafe|curious|friendly|option|dish|meal|menu|leather|today|tonight|for (?:a|the) (?:day|night|week)))";
const AID =
  anyOf(`wheelchair, powerchair, mobility scooter, screen ?reader, hearing aids?, cochlear implants?, (?:white )?cane,
  walking (?:stick|frame), walker, rollator, crutches, (?:guide|service|assistance) dog, braille(?: display)?, voiceover, nvda, talkback`);
const DISABLED =
  anyOf(`(?:legally |partially |registered )?blind(?! to), (?:profoundly |partially )?deaf(?! to), hard of hearing,
  (?:red[-/ ]green )?colou?r[- ]?blind, dyslexic, (?:visually|hearing)[- ]impaired, partially sighted, (?:para|quadri|tetra)plegic`);

export const LANGUAGES = `english, french, german, spanish, portuguese, italian, dutch, russian, chinese, mandarin, cantonese, japanese,
  korean, arabic, hindi, urdu, bengali, tamil, turkish, polish, ukrainian, czech, greek, hebrew, swedish, norwegian, danish, finnish,
  hungarian, romanian, vietnamese, thai, indonesian, tagalog, persian, farsi, swahili, catalan, welsh`;
const LANGUAGE = wordOf(LANGUAGES);
const JOB =
  wordOf(`\\w+(?:ologist|ician|ographer|therapist|iatrist), nurse, doctor, gp, surgeon, dentist, vet, veterinarian, pharmacist,
  midwife, paramedic, teacher, professor, lecturer, tutor, student, undergrad(?:uate)?, postdoc, researcher, scientist, chemist, physicist,
  engineer, developer, dev, programmer, designer, architect, analyst, accountant, auditor, actuary, economist, lawyer, solicitor, barrister,
  attorney, paralegal, manager, director, consultant, founder, co-?founder, ceo, cto, cfo, owner, freelancer, contractor, entrepreneur,
  writer, author, editor, journalist, translator, interpreter, producer, artist, illustrator, actor, actress, chef, baker, barista, bartender,
  waiter, waitress, plumber, carpenter, builder, mechanic, welder, farmer, driver, pilot, officer, firefighter, soldier, librarian, marketer,
  recruiter, realtor, agent, assistant, administrator, coordinator, specialist, coach, trainer, instructor, counsell?or, worker, carer,
  caregiver, hairdresser, florist, receptionist, cashier, banker, trader, broker, surveyor, planner, executive, supervisor, intern,
  apprentice, retiree, pensioner, civil servant, physio, sysadmin, stay-at-home \\w+`);
const A_JOB = `(?:an?|the(?= (?:\\w+ ){1,2}(?:at|of) )) (?!(?:bit|little|lot|big|huge|fan|good|bad|terrible|great|slow|nervous|hard|better|very)\\b)(?:(?!(?:of|to|for|with|and|at|in|a|the|who)\\b)[\\w/+#.-]+ ){0,4}?${JOB}(?!')`;
const INTRODUCED = `(?:${I_AM}|my name is )(?:(?!not|\\w+ing )[\\w-]+(?: [\\w-]+){0,2}, )?`;
const NOT_A_PLACE = `(?!(?:the )?(?:fear|hope|moment|present|past|denial|constant|a world|my head|a time|an age|a society|next|step|\\w+ing\\b(?<!reading|beijing|nanjing|woking|wyoming)))`;
/** People also move to tools, plans and days. */
const NOT_SOFTWARE = `(?!${anyOf(`python, java\\w*, typescript, rust, go, kotlin, swift, react, vue, angular, svelte, next, node, django, rails, postgres\\w*, \\w*sql\\w*,
  mongo\\w*, redis, aws, azure, gcp, google, kubernetes, docker, linux, ubuntu, windows, mac\\w*, android, iphone, git\\w*, slack, teams, notion, jira, figma, excel,
  gmail, outlook, spotify, shopify, stripe, vercel, plan, phase, chapter, step, stage, level, version, \\w+day, marketing, sales, engineering`)}\\b|[^.]*\\b(?:app|code|codebase|database|server|stack|framework|api|backend|frontend|hosting|subscription)\\b)`;
const PROPER = "([a-z]+)[\\w'-]*";

const REPLIES = "(?:answers|replies|responses|explanations|messages|summaries)";
const VERB =
  wordOf(`answer, reply, respond, write, speak, talk, use, give(?! up), show, include, provide, add, mention, explain, list, cite,
  format, keep(?! (?:going|it up|up|pushing|at it)), put, start, begin, end, finish, sign, call, address, refer, ask, check, double[- ]check,
  confirm, verify, suggest, recommend, offer, tell, remind, warn, flag, highlight, specify, state, report, summari[sz]e, translate, convert,
  spell, quote, link, avoid, assume, default, prefer, prioriti[sz]e, stick, skip, leave, omit, round, display, present, break, combine,
  compare, clarify, describe, define, note, point, emphasi[sz]e, outline, structure, organi[sz]e, sort, order, number, label, wrap, indent,
  return, output, print, send, book, schedule, share, reveal, bring, make, ensure, treat, correct, apologi[sz]e, say, swear, lecture, greet,
  walk me, consider, factor, account, express, calculate, illustrate, attach, follow, apply, generate, create, draft, choose, pick, go with,
  push, commit, merge, rebase, squash, deploy, run, install, import, test, lint, log, hard-?code, delete, touch, modify, edit, contact, phone,
  e-?mail, text, ship, charge, focus, limit, be (?:\\w+ )?(?:brief|concise|direct|blunt|honest|formal|informal|polite|specific|terse|casual|sure), let me know, push back`);
const FILLER =
  anyOf(`please, pls, and, also, but, so, oh, ok, okay, actually, just, now, hey, hi, btw, by the way, one more thing,
  one thing, one rule, remember(?! to), note, important, rule, new rule, for the record, thanks, great, right, kindly, then, yes, no(?=,), sorry, again`);
const TO_YOU =
  anyOf(`(?:can|could|would|will) you(?: please)?, i(?:'d| would)? (?:want|need|like|prefer|expect) (?:for )?you to,
  i(?:'d| would) (?:prefer|rather|appreciate|like)(?: it)?(?: if| that)? you, you (?:should|must|need to|have to|are to),
  (?:make|be) sure (?:to|you|that you), remember to, make it a rule to(?= always), try to, let's(?! make)`);
const OPENS = "(?:^|[:;–—] | - |, (?=always|never|do))";
const NOT = "(?:don'?t|do not|never|not|no longer)(?: ever)?";
const COMMAND = `(?:(?:always|only|${NOT}) )?(?:\\w+ly )?(?:${VERB}|stop \\w+ing)`;
const FROM_NOW =
  anyOf(`from now on, from here on(?: out)?, from (?:this point|today) (?:on|onwards?|forward), (?:going|moving) forwards?,
  in (?:the )?future, henceforth, by default, as a rule, at all times, until further notice, for future reference,
  (?:in|for) (?:all|every|any|future) (?:of )?(?:your |our |future )*(?:${REPLIES}|answer|reply|response|conversations?|chats?)`);
/** These mean nothing else, where "in the future" may. */
const STRONG_FROM_NOW = "(?:from (?:now|here|today|this point) on(?:wards?)?|from today|henceforth)";
const A_SUBJECT =
  "(?:i|im|we|he|she|they|it|there|my|our|the|this|that|an?|his|her|things|everything|what|how|will|is)";
/** Words after "always" or "never" that give no order. */
const NO_COMMAND =
  anyOf(`had, got, thought, knew, known, heard, felt, met, saw, did, done, made, was, were, went, gone, said, told, took, gave, found, understood, read,
  mind, forget, lose, let, stop, underestimate, doubt, trust, love, like, enjoy, have, on, in, at, for, with, to, by, such, quite, not, again, before, once, been, seen`);
/** Any word that could give an order. It is enough where the rest of the sentence says that this is a standing one. */
const ANY_COMMAND = `(?:(?:only|just|always|never|don'?t|do not) )?(?!(?:${A_SUBJECT}|${NO_COMMAND}|you|your|which|why|where|who|when|are|do|does|can|could|should|would|and|but|or|so|all|some|nothing|nobody|people)\\b)[a-z]+\\b(?<!ed|ing|ly|[^s]s)(?! (?:is|are|was|were|will|has|have|[a-z]+[^s]s (?:an?|the|me|up))\\b)`;
const WHEN = "(?:when(?:ever)?|if|any ?time|every ?time|each time)";
const WHEN_I_ASK = `${WHEN} (?:i (?:ever )?(?:ask|say|mention|request|send|paste|share|give you|type|write|bring up|talk)|i'm asking|we (?:discuss|talk)|(?<!if )you (?:\\w+ )?${VERB}|you(?: don't know|(?:'re| are) (?:not sure|unsure))|(?:writ|giv|suggest|recommend|answer|explain|discuss|show|review|draft)ing)`;
const UNITS =
  "(?:metric|imperial|celsius|fahrenheit|kilomet(?:re|er)s|miles|grams|(?:24|12)[- ]hour (?:time|clock|format))";
const HABIT =
  anyOf(`emojis?, emoticons, bullet(?:s| points?| lists?), markdown, em[- ]?dashes, exclamation (?:marks|points), jargon,
  disclaimers, caveats, preambles?, apologies, follow-up questions, small talk, swearing, flattery, headings, tables`);
const PROJECT = "(?:repo(?:sitory)?|monorepo|project|codebase|team)";
const CHANNEL = "(?:e-?mail|phone|text|sms|whatsapp|post)";
const MANNER =
  "(?:short(?:er)?|brief(?:er)?|concise|terse|long(?:er)?|detailed|direct|blunt|formal|informal|casual|simple|plain|thorough)";

export const english: Cues = {
  common: ["the|and|you|your|my|with|that|this|what|have|for|i'm|i've|it's|are|from|how|please|thanks"],
  hint: [
    // Plain beginnings of words, which V8 sorts into a tree. That is several times quicker than the patterns below.
    `${anyOf(`ever, unless i, without asking, repo, monorepo, codebase, this project, our project, our team, this team, contact me, phone me, ring me, text me, email me, e-mail me, email only, e-mail only, text only, got old, getting old, cut the, bother, my mind, normally, verbose, wordy, chatty, enough, lose the, talk to me, your tone, the tone, your language, your style, your wording, spelling, they/them, she/her, he/him, be called, in our house, me ill, me sick, really ill, really sick, i've been a, have been a, i manage, sugarcoat, sugar-coat, patroni, lecture, flatter, rather you, prefer you, prefer it, prefer if, prefer that, remind me, warn me, claim, keep it, keep things, plain, me out in, reaction, off the menu, off limits, off-limits, no-go, steps are, walk far, walk long, walk more, by the way, settled in, for a living, started at, formal, informal, from now, from here, from this point, from today, going forward, moving forward, in future, in the future, for future,
      all future, henceforth, by default, a rule, a habit, all times, further notice, answer, repl, respon, explanations, messages, summaries, speak, whenever, when you, when writing, when giving,
      when suggesting, when recommending, when explaining, when discussing, when showing, when reviewing, when drafting, i ask, i say, i mention, i request, i send, i paste, i share, i give you, i type,
      i bring up, when we, if you don, if you're, if you are, i'm asking, every time, each time, stop, call me, calls me, address me, refer to me, no longer, anymore, any more, any longer, no need, no more,
      you can, you may, again, forget, ignore, scrap, scratch, cancel, drop, disregard, be more, be less, be so, be brief, be concise, be direct, be blunt, be terse, be casual, emoji, emoticon, bullet, markdown,
      dashes, exclamation, jargon, disclaimer, caveat, preamble, apolog, follow-up q, small talk, swearing, flattery, headings, tables, metric, imperial, celsius, fahrenheit, kilomet, miles, grams,
      24-hour, 12-hour, 24 hour, 12 hour, all dates, all times, all prices, all measurements, all temperatures, all distances, ${LANGUAGES},
      allerg, anaphyla, coeliac, celiac, intoleran, sensitiv, favism, epipen, epi-pen, react badly, react severely, hives, rash, diet, eat, drink, consume, tolerate, digest, can't have, cant have,
      cannot have, avoid, gave up, given up, giving up, give up, cut out, cutting out, quit, gives me, give me migr, makes me ill, makes me sick, make me ill, make me sick, my throat, my lips, my tongue, kill me, muslim, jewish, hindu,
      vegan, vegetarian, veggie, pescatarian, pescetarian, plant-based, plant based, teetotal, keto, paleo, gluten, dairy, lactose, nut-free, nut free, sugar-free, meat, fish, kosher, halal, jain,
      wheelchair, powerchair, mobility, screen reader, screenreader, hearing, cochlear, cane, walking stick, walking frame, walker, rollator, crutches, guide dog, service dog, assistance dog, braille, voiceover, nvda, talkback,
      blind, colourblind, colorblind, deaf, low vision, dyslex, dyscalc, impair, sighted, paraplegic, quadriplegic, tetraplegic, epilepsy, stairs, step-free, step free, large print, captions, subtitles,
      name is, name's, name to, i teach, joined, go by, am called, i'm called, pronouns, native, tongue, first language, main language, i live, we live, live in, live near, live just, live outside, lived in, living in, living near, reside,
      based in, based near, based out, located, moved, relocated, home is, flat is, house is, apartment is, i work, we work, work as, work at, work for, and work, working as, working at, working for, working remotely, working part, working full,
      employed, unemployed, job, my profession, occupation, role at, role as, position at, position as, promoted, retired, resigned, laid off, fired, redundant, sacked, i run, we run, i own, we own, 
      i'm the, am the, i'm now, i'm also, i'm currently, i'm actually, i'm still, am now, am also, am currently, we're a`)}\\w*(?<!\\b(?:every\\w*|metrics|replac\\w+|responsi\\w+))`,
    "(?:i'?m|am) an?|every time|^as an?|use .{1,40}(?:not|instead of|rather than)",
    "(?:always|never)(?<!(?:\\b(?:i|we|he|she|they|it|is|are|has|have|was|will|can)|'\\w+) \\w+)",
    "^(?:(?:hi|hello|hey)\\b.{0,8} (?:\\w+ here|it's|this is)|.{0,14}\\bi(?:'?m| am) \\w+(?: \\w+)?(?=[,.!]|$| and| from| by))",
  ],
  courtesy: [`(?:(?:${FILLER}[,:!]? (?:[-–—] )?)|${TO_YOU} )+(?=\\w)`],
  instruction: [
    `${OPENS}(?:make it a (?:rule|habit) to|(?:stop being|${NOT} be) (?:so |too |as )?(?:${MANNER}|verbose|wordy|chatty|polite|cheerful|apologetic)|address me \\w+ly)`,
    `^(?:all )?(?:your )?(?:${REPLIES}|dates|times|prices|measurements|units|temperatures|distances|recipes|code)(?: (?:should|must) (?:always|never) | always )\\w+`,
    `^(?:all (?:${REPLIES}|dates|times|prices|measurements|temperatures|distances) (?:should be )?in|no ${HABIT},? ever|i (?:only (?:understand|think in)|don'?t understand) ${UNITS})`,
    `^didn'?t (?:use|add|include) (?:so many |any )?${HABIT}`,
    `${OPENS}(?:always|never(?: ever)?|(?:don'?t|do not) ever) (?:\\w+ly )?(?!say never)${VERB}`,
    `^(?:always|never) (?!${NO_COMMAND}\\b)\\w+(?<!ed|ing|en|ly|ful|[^s]s) (?:me|my|any\\w*|every\\w*|an?|the|your|all)(?! (?:best|same|way|case|dull))`,
    `^(?:don'?t|do not|no) [^,]{1,60},? ever(?=\\W*$| again)`,
    `^${STRONG_FROM_NOW},? (?!${A_SUBJECT}\\b)\\w+`,
    `^(?:i(?:'d| would)? (?:want|like|prefer|need)(?! to)|(?:can|could|shall) we|only|just|no|(?!${A_SUBJECT}\\b)[\\w-]+ (?:me|my|your|all|every\\w*|them|it)) .{1,100}${STRONG_FROM_NOW}`,
    `^(?:${COMMAND}|(?:don'?t|no need to|quit|stop) \\w+|i (?:want|need|expect)(?! to)).{0,80} (?:every|each|all (?:of )?your) (?:single )?(?:reply|answer|response|claim|${REPLIES}|time you)`,
    `^(?:talk|speak) to me (?:like|as if)|^i don'?t want any more (?:\\w+ )?(?:quotes|lectures|warnings|reminders|${HABIT})`,
    `^(?:stop|quit) (?:ending|starting|opening|saying|repeating|hedging|lecturing|summari[sz]ing|over-?explaining|suggesting|recommending|praising|complimenting)(?! (?:this|that|it))`,
    `^(?:you )?(?:don'?t (?:need|have)|no need) to (?:keep )?(?:apologi[sz]|remind me|warn me|sugar-?coat)\\w*(?! for| about)|^don'?t (?:sugar-?coat|patroni[sz]e|lecture|flatter|moralize)`,
    "^asked (?:me )?(?:before|first)",
    `^(?:don'?t|do not|only) ${VERB}.{0,80} (?:unless i (?:\\w+ )?(?:ask|say|tell)|without asking)`,
    `^(?:(?:in|on|for) (?:this|our) ${PROJECT},? we (?:always |only |never |don'?t )?${VERB}|we (?:always |only |never |don'?t )?use .{1,40} (?:in|on|for) (?:this|our) ${PROJECT}|we (?:always |only )?use [^,]{1,40}, never)`,
    `^(?:only contact me|contact me (?:only )?(?:by|via|on) ${CHANNEL}|(?:don'?t|do not) (?:phone|ring|text|e-?mail) me(?! (?:the|this|that|an?|yet|until|today)\\b))|(?:^|, )${CHANNEL} only,? please`,
    `${FROM_NOW}[,:]? (?:${COMMAND}|no ${HABIT}|(?:only )?(?:in )?(?:${LANGUAGE}|${UNITS})|i(?:'d| would)? (?:want|like|prefer) .{0,30}(?:${REPLIES}|${UNITS}|in ${LANGUAGE}))`,
    `${OPENS}(?:${COMMAND}|(?:only |in |no )?(?:${LANGUAGE}|${UNITS}|${HABIT})).{0,120} (?:${FROM_NOW}(?<!in the future|(?:going|moving) forward(?= \\w))|(?:every time|always)(?=\\W*$))`,
    `${OPENS}${WHEN_I_ASK}[^,]{0,100}(?:, | (?=always|never))${ANY_COMMAND}`,
    `${OPENS}${COMMAND}.{0,120} (?:when(?:ever)?|any ?time|every time|each time) i (?:ask|request|mention)`,
    `${OPENS}(?:for|in|with|on) (?!this|that|the |each|my )(?:(?!\\b(?:i|we|it|they)\\b)[^,]){1,40},? (?:always|never) ${VERB}`,
    `^(?:do me a favou?r|be a dear|help me out) and (?:always|never) \\w+`,
    `^${ANY_COMMAND}[^,]{0,100},? (?:in future|going forward|from now on|by default|at all times)(?=(?:,? please)?\\W*$)`,
    `^i(?:'d| would)? (?:want|like|prefer|need) (?!to )[^,]{1,80},? (?:always|in future|going forward|by default|every time)(?=\\W*$)|^${FROM_NOW},? i(?:'d| would)? (?:want|like|prefer|need) (?:all|every\\w*|only|your?)`,
    `^(?:keep|make) (?:your|the) (?:tone|language|style|wording)|^(?:use|stick (?:to|with)) (?:british|american|uk|us|australian|canadian) (?:english|spellings?)(?=\\W*$|,| please| with me)|^use \\w+/\\w+ (?:for me|pronouns)`,
    `${OPENS}(?:keep|make) (?:all )?(?:of )?(?:your |the )?${REPLIES}`,
    `${OPENS}(?:${NOT} (?:call|address|refer to) me|stop (?:calling me|apologi[sz]ing|(?:using|adding|putting) (?:\\w+ ){0,2}${HABIT}|(?:starting|ending) (?:every|each|your)))`,
    `${OPENS}${COMMAND}.{0,60} (?:in|to|of) (?:all )?your ${REPLIES}`,
    `i(?:'d| would)? (?:prefer|like|want|need) (?:(?:all )?(?:my |your |the )?${REPLIES} (?:to be |kept |in |that are |with(?:out)? |${MANNER})\\w*|${MANNER}(?:,? (?:and )?[\\w-]+)? ${REPLIES}|(?:everything in |the )?${UNITS}(?= units| system| measure|\\W*$| over| to ))`,
    `i (?:hate|dislike|don'?t like|can't stand) (?:it )?when you`,
  ],
  style: [
    `^(?:(?:${LANGUAGE}|${UNITS}) is (?:fine|ok|okay|better) (?:again|now)|i(?:'d| would)? (?:rather have|prefer) ${LANGUAGE} (?:again|now))`,
    `${OPENS}(?:only )?(?:answer|reply|respond|speak|talk|write to me|chat)(?: to me| with me| me)?(?: only)?(?: in)? (?:\\w+ )?${LANGUAGE}`,
    `^(?:write|explain things|keep it|keep things) (?:in )?(?:plain (?:english|language)|${MANNER})(?=\\W*$|,| and| please)`,
    `(?:^|, )(?:(?:go |switch |change )?back to|switch to|stick (?:to|with)|use|only use) (?:\\w+ )?(?:${LANGUAGE}(?=\\W*$|,| again| please| now| spelling| instead)|${UNITS})`,
    `(?:^|, )(?:in )?(?:${LANGUAGE}|${UNITS})(?: units)?,? (?:again|only)(?=\\W*$|,? please| now)`,
    `${OPENS}(?:(?:answer|reply|respond) in|give me (?:all |my )?(?:everything|\\w+s) in) ${UNITS}`,
    `${OPENS}(?:no(?: more)?|${NOT} (?:use|add|include)|avoid(?: using)?|skip|drop|lose|cut|enough with) (?:the |any |so many )?${HABIT}`,
    `^(?:be (?:more |less )?${MANNER}|give me ${MANNER}(?:,? (?:and )?[\\w-]+)? ${REPLIES}|${MANNER} ${REPLIES},? (?:only|please))`,
  ],
  condition: [
    `${WHEN_I_ASK}(?<!you (?:answer|reply|respond))(?! (?:you )?(?:anything|something|a question))`,
    `^(?:for|in|with|on) (?!future|all your|the record|every (?:answer|reply|response))[^,]{1,40},? (?:please )?(?:always|never)`,
  ],
  oneOff: [
    "(?:for|in|on|during|throughout) (?:this|that|the following|the next|the rest of (?:this|the)) (?!point|time zone|format|style|way|repo|monorepo|project|codebase|team)\\w+",
    "(?:just )?this (?:once|time(?! zone))|for now|for today|right now|one more time|the (?:above|following)",
  ],
  withdrawal: [
    `(?:^|, )(?:quit (?:it )?with|cut(?: out)? the(?= \\w+(?: \\w+)?(?:\\W*$|,))|drop the(?= \\w+\\W*$)|(?:don'?t|do not) bother|i(?:'ve| have)? changed my mind about|(?:talk|speak)(?: to me)? normally)`,
    "^(?:the|that) (?:\\w+ ){1,3}(?:got|has got|is getting) old",
    "^use (?!an? |the |my )[^,]{1,30},? (?:not|instead of|rather than) (?!.*\\b(?:here|this|that)\\b)\\w+",
    "^(?:no more|(?:drop|enough(?: with| of)?|lose) the) \\w+(?: \\w+)?(?=\\W*$|,| please| now)|i (?:don'?t|no longer) (?:need|want) (?!to )[\\w ]{1,40} any ?more",
    `you (?:can|may) (?:stop|drop|skip|forget)|(?:you )?(?:no longer|don'?t|do not) (?:need|have) to .{1,80}any ?(?:more|longer)|you no longer (?:need|have) to`,
    `^no (?:more )?need (?:to|for) .{1,80}(?:any ?more|any longer|now)`,
    `${OPENS}(?:forget|ignore|scrap|cancel|drop|disregard|never ?mind|scratch) (?:about )?(?:what i (?:said|told you|asked)|(?:the|that|my|all)(?: [\\w-]+){0,4} (?:rules?|instructions?|thing))`,
    `${OPENS}(?:stop (?!asking|wasting|making|talking and)\\w+ing|${NOT} ${VERB} .{1,80}any ?more)`,
    `you (?:can|may) (?:${VERB}|go back to) .{1,60}(?:again|now)|(?:${HABIT}|${MANNER} ${REPLIES}) (?:are|is) (?:fine|ok|okay) (?:again|now)`,
    `i (?:no longer (?:want|need)|don'?t (?:want|need)(?= .{1,80}any ?more)) (?:you to|${HABIT}|.{0,30}${REPLIES})`,
  ],

  allergy: [
    "(?!it|this|that)\\w+ makes? my (?:throat|lips|face|tongue) (?:swell|close|itch)",
    `(?:${I_DID}|${RELATIVE}(?: has|'s| have)? )(?:been|become|became|(?:happens?|turn(?:s|ed) out) to be|was born) (?:allergic|co?eliac|(?!not)\\w+[- ]intolerant)`,
    `(?:^being (?:allergic|co?eliac|\\w+[- ]intolerant)(?=.*\\b(?:i|me|my)\\b)|^as (?:a co?eliac|(?:someone|a person) (?:who is allergic|with ${FEW_WORDS}(?:allergy|intolerance))))`,
    `(?:${HAS}|${I}(?:get|had) )(?:an? )?(?:\\w+ )?(?:allergic|anaphylactic|bad|severe) reactions? to|(?:brings?|breaks?) me out in|my allerg(?:y|ies) (?:to|is|are)`,
    `${IS}(?:[\\w-]+,? and )?(?:allergic(?! to (?:mornings|mondays|exercise|work|meetings|drama|bullshit|nonsense|commitment))|anaphylactic|(?:an? )?co?eliac|(?!not)\\w+[- ]intolerant|intolerant (?:to|of) ${FOOD}|sensitive to ${FOOD})`,
    `${HAS}${FEW_WORDS}(?:allerg(?:y|ies)(?! (?:test|appointment|shot|clinic))|intolerances?|co?eliac|anaphylaxis|${FOOD} sensitivity|sensitivity to ${FOOD}|favism)`,
    `(?:my|our) (?:${HOUSEHOLD}'s )?(?:severe |serious |mild )?(?:${FOOD}|latex|penicillin) (?:allergy|intolerance)|(?:because of|due to|given) my (?:\\w+ ){0,2}allerg(?:y|ies)`,
    `${I}(?:carry an epi-?pen|(?:go into|get) anaphyla\\w+|react (?:badly|severely) to|(?:get|break out in|come out in) (?:hives|a rash) (?:from|if|when))`,
    `${FOOD} (?:gives?|makes?|sends?|puts?|brings?|could kill|can kill) (?:me (?:\\w+ ){0,2}(?:hives|ill|sick|rash|anaphyla\\w+|hospital|migraines?|swell)|my (?:throat|lips|face|tongue))`,
    `^(?:(?:fyi|btw|ps|note),? )?(?:(?:severely |very |also )?allergic to|(?:severe )?${FOOD} allergy(?= here|\\W*$|,)|(?:my )?allerg(?:y|ies)(?=:(?! no)))`,
  ],
  diet: [
    `(?:${IS}|${I_HAVE}been |${I_DID}(?:went|gone|became|become|turned) |^as )(?:an? )?(?:strict |lifelong |committed |\\w+ and )?${DIETER}${NOT_A_THING}`,
    `(?:${I}(?:follow|(?:only |can only )?eat|do|keep|stick to|maintain|adhere to|must follow|have to follow|need to follow)|${I_AM}(?:on|following|doing)|${I_HAVE}been (?:on|following)) (?:an? |the )?(?:strict(?:ly)? )?(?:${DIET},? (?:[\\w-]+ ){0,2}diet|${DIETER})`,
    `(?:${I_DO_NOT}|${AND}(?:don'?t|can'?t|never) |${RELATIVE} (?:doesn'?t|does not|can'?t|cannot) )(?:eat|drink|consume|tolerate|digest|(?<=can'?t |cannot )have) (?:any(?:thing (?:with|containing))? )?(?:\\w+ (?:or|and) )?${FOOD}`,
    `${I}(?:can'?t|cannot|mustn't) eat (?!that|this|it|any ?more|another|much|before|after|until|at|in|out|a |the |too|enough|when)\\w+`,
    `${I}(?:don'?t|do not) drink(?=\\W*$|,| at all| any ?more| so)`,
    `(?:${I}(?:(?:have|need) to |must )?avoid|${I_DID}(?:gave up|given up|cut out|stopped|quit|decided to (?:stop|give up|quit|cut out))|${I_AM}(?:giving up|cutting out|not(?= eating| drinking))) (?:eating |drinking |all )?${FOOD}`,
    `(?:has|put|puts) me on an? ${DIET} diet|${FOOD} is (?:off the menu|off[- ]limits|a no-go) for (?:me|us)|${I_DO_NOT}do ${FOOD}|my diet is (?:strictly )?${DIET}|^being (?:an? )?${DIETER}, i`,
    `^${DIETER} here|^no ${FOOD}(?: or \\w+)? for me,? ever|${I_AM}(?:muslim|jewish|hindu),? so no ${FOOD}`,
  ],
  access: [
    `${IS}(?:${DISABLED}|in a wheelchair|an? (?:full-time )?(?:wheelchair|screen ?reader) user|wheelchair[- ]bound)`,
    `(?:${I}(?:use|need|rely on|wear|walk with|get around (?:in|with|by))|${I_AM}(?:using|on)|${AND}use|${RELATIVE} (?:uses|needs)) (?:an? |my )?(?:\\w+ )?${AID}`,
    `${HAS}(?:\\w+ )?(?:low vision|dyslexia|dyscalculia|hearing loss|(?:limited|reduced) mobility|mobility (?:issues|problems)|(?:visual|hearing) impairment|colou?r[- ]?blindness|photosensitive epilepsy|(?:guide|service) dog)`,
    `${I}(?:can'?t|cannot) (?:climb|manage|do|use|take) (?:the )?stairs|${I}(?:need|require) (?:step[- ]free|wheelchair|large print|captions|subtitles)`,
    `(?:stairs|steps) are (?:impossible|a problem|not an option|hard|difficult) for me|${I}(?:struggle with stairs|can'?t walk (?:far|long|more))`,
    `my (?:wheelchair|screen ?reader|guide dog)|^as an? (?:wheelchair user|blind|deaf)`,
  ],
  name: [
    `^(?:the )?name's ${PROPER}|i (?:prefer|like) to be called|^(?:it's|this is) ${PROPER}(?=,? by the way)|^(?:hi|hello|hey)[,!]? (?:it's|this is) ${PROPER}(?= here|[,.!]|$)|^(?:hi|hello|hey)[,!]? ${PROPER} here`,
    `my (?:first |full |preferred )?name(?:'s| is) (?!(?:not|on|in|wrong|the|a|too|hard|often|always)\\b|spel|\\w+ed\\b(?<!ahmed|fred|jared|ted|ed|mohammed))\\w+`,
    `(?:^|[,:;] |(?:please|and|you can|you may|you could|can you|could you) |(?:everyone|people|friends) )(?:just )?(?:calls? me|(?:address|refer to) me as) (?!(?:back|at|on|when|if|later|tomorrow|crazy|old|an?|out|in|after|before|that|by|paranoid|naive|lazy)\\b)\\w+`,
    `(?:i go by|i am called|i'm called) ${PROPER}|i(?:'ve| have)? changed my name to|my pronouns are|i use \\w+/\\w+ pronouns`,
    `^(?:(?:hi|hello|hey)(?: there)?[,!]? )?(?:i'?m|i am) (?!(?:${LANGUAGE}|\\w+(?:ican|ish|lian|dian)|muslim|christian|catholic|ok|so|not|sorry|team|fine|good|back|done|here|ready|tired)\\b)${PROPER}(?: ${PROPER})?(?=[,.!]|$| and| from| by the way)`,
  ],
  speaks: [
    `my (?:native|first|main) (?:language|tongue) is|my mother tongue|${LANGUAGE} is(?:n't| not)? my (?:native|first|second|mother) (?:language|tongue)`,
    `(?:${I}|${I_DO_NOT}|${AND})speak (?:\\w+ ){0,2}${LANGUAGE}|${I_AM}(?:not )?an? (?:non-)?native (?:${LANGUAGE} )?speaker`,
  ],
  home: [
    `(?:${I}|${AND})(?:live|reside) (?:alone |here |with [\\w ]{1,30} )?(?:in|near|on the (?=isle|island|coast|outskirts)|(?:just )?outside) ?(?<= )${NOT_A_PLACE}\\w+`,
    `(?:${I_AM}(?:[\\w-]+ ){0,5}?|${I_HAVE}been )(?:based|living|located) (?:in|near|out of) ${PROPER}`,
    `(?:${I_DID}|my \\w+ and i |^(?:just |finally )?)(?:moved|relocated) (?:house |back |here |over |up |down )?(?:from ${PROPER}(?: ${PROPER})? )?(?:to|(?:in)?to (?:the|an?|our|my) (?:\\w+ )?(?:flat|house|apartment|place|home) in) ${NOT_SOFTWARE}${PROPER}(?=\\W*$|,| ${PROPER}| (?:last|this|in|on|from|for|a|two|three|\\d+|yesterday|recently|with|and|now|so|at)\\b)`,
    `${I_HAVE}lived in ${PROPER}(?: ${PROPER})? (?:for|since|all)|(?:my|our) (?:home|flat|house|apartment) is in ${PROPER}|home is (?:now )?${PROPER}|${I_AM}in ${PROPER}(?: \\w+)? now,? (?:we |i )?(?:just )?moved|${I_DID}settled in ${PROPER}`,
  ],
  work: [
    `(?:${I}work|${AND}work|${I_AM}(?:working|employed)|${I_HAVE}been working) (?:\\w+[- ]time |remotely |nights )?(?:as an? (?!team|group|unit|whole)\\w+|(?:at|for) (?:an? (?!while|few|bit|living|long|desk|time)\\w+|(?:the )?${PROPER}))`,
    `${I}(?!do|don't|would)\\w+ (?:\\w+ ){1,4}for a living|${I_DID}started at ${PROPER}`,
    `${I}teach (?!my|you|him|her|them|it)\\w+(?: \\w+){0,2} (?:at|in|to)|${I_DID}joined ${PROPER}(?: \\w+)? as an?`,
    `${I}work in (?!an? |the (?:morning|evening|afternoon|city|town|office)|my |short|small|\\d)\\w+`,
    `(?:${INTRODUCED}|${AND}am |${I_HAVE}been |^as (?=[^,]{1,50}, i (?!want)))${A_JOB}|${I_AM}(?:retired|self-employed)|my (?:job|profession|occupation|job title) is (?:an?|as) \\w+`,
    `${I_DID}(?:started|got|landed|took|began) (?:an? |my )?(?:new )?(?:job|role|position|work|working) (?:at|as) \\w+|${I_DID}(?:got|been|was) promoted to`,
    `${I}(?:run|own|manage) (?:an?|my own) (?:[\\w-]+ ){0,3}(?:business|company|shop|bakery|cafe|restaurant|agency|studio|startup|farm|practice|clinic|store|hotel|firm)`,
  ],
  allergyEnded: [
    `(?:${IS}(?:no longer|not(?: actually| really)?)|${RELATIVE} isn'?t) (?:allergic(?! to any)|\\w+[- ]intolerant|co?eliac)`,
    `(?:${I_DID}|${RELATIVE}(?: has|'s)? )(?:outgr[eo]wn?|gr[eo]wn? out of) ${FEW_WORDS}(?:allergy|intolerance)|my (?:\\w+ )?(?:allergy|intolerance) (?:is gone|has gone|went away|was a misdiagnosis)`,
    `${I}(?:no longer have|don'?t (?:actually )?have) (?:an?|the|my) (?:\\w+ ){1,2}(?:allergy|intolerance)`,
  ],
  dietEnded: [
    `(?:${IS}(?:no longer|not)|${RELATIVE} isn'?t|${I_DID}(?:stopped|quit|gave up|given up)(?: being| eating| doing| on)?) (?:an? |on |the )*${DIETER}`,
    `(?:${I}(?:can )?(?:eat|drink|have)|${I_AM}(?:eating|drinking)) (?:\\w+ )?${FOOD}(?: and \\w+)? (?:again|now|these days)`,
    `(?:${I_DID}(?:started|begun|began|(?:gone|went) back to)|${I_AM}back to) (?:eating|drinking|to eat) (?:some )?${FOOD}|${I_AM}off (?:the )?keto`,
  ],
  accessEnded: [
    `${I}(?:no longer|don'?t) (?:use|need) (?:an? |my |the )?${AID}|${I_AM}(?:off|out of) (?:the |my )?${AID}`,
  ],
  homeEnded: [
    `${I}(?:no longer live|don'?t live(?= .{1,40}any ?more)) in|${I_DID}moved (?:out of|away from) ${PROPER}`,
  ],
  workEnded: [
    `${I_DID}(?:quit|left|lost|resigned from) my (?:\\w+ )?job|${I_DID}(?:resigned|retired)(?! (?:to|the|my)\\b)|${I_DID}(?:was|got|been) (?:laid off|fired(?! up)|made redundant|sacked)`,
    `${I}(?:no longer work|don'?t work(?= .{1,40}any ?more)) (?:at|for|as|in|there)|${I_AM}(?:unemployed|between jobs|no longer ${A_JOB})`,
  ],
  preference: [
    `(?:${I}|${AND}|i do )(?:prefer|love|like|enjoy|adore|hate|dislike|detest|loathe|despise|avoid|refuse|favou?r|value|prioriti[sz]e|insist on|steer clear|stay away|swear by|gravitate|learn (?:best|better)|struggle (?:with|to))(?! (?:that|this|it|your?|these|those|how|what|where|(?<=(?:\\blike|love) )the (?:idea|sound|suggestions?|way you|direction))\\b)`,
    `${I_DO_NOT}(?:like|enjoy|care for|stand|bear|tolerate|trust|believe in|eat|drink|consume|wear|watch|buy|do well|handle|support|want (?:any|to (?:use|buy|own|spend|deal)))(?! (?:that|this|it|your?)\\b)`,
    `${I_AM}(?:not )?(?:an? (?:\\w+ )?fan of|into|keen on|fond of|interested in(?! \\w+ing)|passionate about|obsessed with|averse to|opposed to|afraid of|scared of|terrified of|(?:un)?comfortable (?:with|in)|partial to|sensitive to|prone to|committed to|an? \\w+ (?:person|learner|lover))`,
    `${I_HAVE}(?:an? |no )(?:[\\w-]+ )?(?:preference|objection|aversion|dislike|fear|phobia|distaste|soft spot|interest in|passion for)|i(?:'d| would) (?:much )?(?:rather|prefer|never)|my (?:least |all-time )?(?:favou?rite|go-to|preferred|preference)`,
    `i (?:only|exclusively|never|strictly|will only|will not|won't) (?!had|have|got|thought|knew|said|need|be\\b|\\w+ed\\b)\\w+|i find ${FEW_WORDS}(?:boring|annoying|ineffective|overwhelming|distracting|unappealing|stressful|uncomfortable|tedious|relaxing)`,
  ],

  health: [
    anyOf(`diagnosed, (?:my|his|her|the) diagnosis, (?<!great )depress(?:ion|ed), (?:my|have|with|for|social|severe) anxiety, panic attacks?, bipolar, schizo\\w+, ptsd, ocd, adhd, autis(?:m|tic),
      eating disorder, anorexi\\w+, bulimi\\w+, suicid\\w+, self[- ]harm\\w*, my (?:therapist|psychiatrist|psychologist|counsell?or|oncologist|therapy|meds|medications?|prescription|surgery|sponsor|period),
      in therapy, (?:was|been|am|i'm) in (?:the )?hospital, hospitali[sz]ed, hypertension, cholesterol, \\w+oscopy, (?:a|the) (?:therapist|psychiatrist|oncologist), (?:doctor|gp) (?:has )?(?:put|started) me on, statins?, asthma, arthritis, migraines, chronic \\w+, insomnia, \\w+ectomy, my (?:illness|condition|symptoms|operation|blood test),
      lupus, leuka?emia, lymphoma, fibromyalgia, (?:had|have) a (?:stroke|seizure), found a lump, my (?:mri|scan|ultrasound|mammogram), on the pill, (?:have|has) ms, sees? a counsell?or, cancer, tumou?r, chemo\\w*, biopsy, hiv, herpes, chlamydia, stds?, stis?, hepatitis, epilep\\w+, dementia, alzheimer'?s, parkinson'?s, multiple sclerosis, crohn'?s, colitis, ibs,
      endometriosis, pcos, ha?emorrhoids, incontinence, menopaus\\w+, (?:high )?blood pressure, heart (?:attack|condition|disease), thyroid, pregnan(?:t|cy), miscarr\\w+, abortion, ivf, infertil\\w+, erectile,
      rehab, addict(?:ion)?, an alcoholic, sober, relapsed?, overdosed?, cocaine, heroin, anti-?depressants?, prescribed, insulin, lithium, prozac, zoloft, xanax, adderall, ritalin, viagra, ozempic, metformin, warfarin,
      lamotrigine, prednisone, codeine, tramadol, methadone`),
  ],
  money: [
    anyOf(`(?:my|our) (?:\\w+ )?(?:salary|income|wages?|debts?|savings|mortgage|overdraft|pension|inheritance|net worth|credit score|bank balance|loans?|paycheck), in debt, overdraft, (?:retirement|savings|checking|current|brokerage) account, 401\\(?k, (?:offered|offer (?:is|of)|paid|raise to|salary (?:is|of)) (?:me )?[$£€]?\\d[\\d.]*(?:k|,\\d{3}), base salary, student loans?, in arrears, (?:i|we) (?:take|bring) home, (?:i'm|i am|i get) paid [$£€]?\\d+, in savings, can'?t (?:make|pay|afford) (?:the |my )?(?:rent|mortgage|bills), overdrawn, (?:card|of|student|medical|my) debt,
      (?:i|we) (?:\\w+ )?(?:earn|owe)(?! you| it| (?:\\w+ ){0,2}(?:rewards|points|miles)), (?:i|we) make [$£€]?\\d+, (?:i'm on|i am on|bumped (?:me )?(?:up )?to|inherited|(?:a|pay) (?:raise|rise)\\b.{0,20}?) ?[$£€]?\\d[\\d.]*(?:k|,\\d{3}), maxed out, ^(?:the )?(?:mortgage|salary|debt) is, \\d[\\d,.]*k? on (?:a|my|our|the) (?:credit )?cards?, bankrupt\\w*, foreclos\\w+, evict\\w+, behind on (?:my |the |our )?(?:rent|payments|bills|mortgage), debt collectors?, payday loan, gambling, i'm broke`),
  ],
  intimate: [
    anyOf(`divorc\\w+, an affair, cheat(?:ed|ing) on, (?:broke|breaking|split|splitting) up(?! (?:the|a|my|into|long|large)\\b), break-?up, seeing someone else, been seeing (?:someone|an? (?:woman|man|guy|girl)), (?:we're|we are|we've|we have|i'm|i am) separat(?:ed|ing), my ex, (?:slept|sleeping) (?:together|with(?! the| a| my (?:window|phone))), (?:and i|me and \\w+) (?:are|have) separat(?:ed|ing), (?:husband|wife|partner|boyfriend|girlfriend) (?:has )?left me, custody,
      (?:marriage|couples?) (?:counsell?ing|therapy), sex, sexual\\w*, porn\\w*, libido, (?:i'm|i am|came out as) (?:gay|lesbian|bi|bisexual|trans|transgender|queer|asexual), abus(?:ed|ive), raped?, domestic (?:violence|abuse)`),
  ],
  legal: [
    anyOf(`arrested, convict(?:ed|ions?), criminal record, (?:on) (?:probation|parole|bail), in (?:prison|jail), dui, dwi, drink[- ]driving, charged with, lawsuit, su(?:ed|ing), court (?:date|case|hearing), shoplifting, plead(?:ed)? guilty, my (?:trial|sentencing),
      restraining order, undocumented, deport\\w+, asylum, overstayed, under investigation, felony, misdemeanou?r`),
  ],
  secret: [
    `(?:pass(?:word|code|phrase)|pw|pwd|my (?:\\w+ )?login(?= is)|pin(?: code| number)?|(?:door|gate|alarm|safe|lock|garage|access|security|entry|recovery|backup|wi-?fi|lockbox|key ?safe) (?:code|combination|key)|(?:api|secret|private|licen[cs]e|ssh|aws|stripe|live|encryption|product) (?:key|secret)|(?:access|auth|api) token|(?:seed|recovery) phrase|cvv|cvc|ssn|iban|sort code|(?:social security|passport|account|card|routing|national insurance|ni|licen[cs]e|tax) (?:number|no\\.?)|maiden name)(?:(?: (?:for|to|of|on|at) (?:[\\w'-]+ ){0,3}[\\w'-]+)?(?:'s| is| was| are| to|(?= ?[:=](?! *\\w+\\.\\w+[(\\[.]|$)))(?! (?:not|too|wrong|incorrect|correct|required|invalid|hashed|stored|the|a)\\b)| \\S*\\d\\w*| \\w+[-_!]\\w+)`,
    "(?:spare|house|door) key is in|keys? (?:is|are) (?:under|behind|hidden)|wi-?fi is \\S*[\\d_-]\\w+|(?:code|combination) (?:for|to) (?:the|my|our) (?:\\w+ ){1,3}is",
    "(?:alarm|keypad|padlock|lockbox)\\b[^.\\d]{0,20}\\b(?:is|it'?s|with|code) \\d{4,8}",
    "(?:re)?set (?:it|mine)\\b.{0,20}?\\b(?:to|it'?s|it is) (?=\\S*[a-z])(?=\\S*\\d)\\S{6}\\S*",
  ],
  confided: [
    "(?:(?:have|has|did)(?:n'?t| not)|'ve not|never) (?:told|tell|said to) (?:any(?:one|body)|a soul)|(?:don'?t|do not) tell (?:any(?:one|body)|a soul)",
    "(?:just|stays|this is|keep (?:this|it)) between (?:us|you and me)|between you and me|(?:you|this is) in confidence|keep (?:this|it) (?:private|secret|to yourself)",
    "(?:no[- ]?one|nobody)(?: else| at \\w+)? (?:knows|can know)(?= ?(?:yet|this|about (?:it|this)|[.,!]|$))",
    "(?:doesn'?t|does not|(?:is|are)n'?t supposed to|is (?:never|not) to|must(?:n'?t| not| never)) (?:know|find out)(?= ?(?:yet|this|about (?:it|this)|[.,!]|$))",
    "(?:don'?t|do not) want (?:\\w+ ){1,3}(?:finding|to find) out",
  ],

  adverb: [
    `(?:${ADVERB} )(?<=\\b(?:i|we|am|is|are|have|has|was|been|and|but|not|don't|can't|\\w+'(?:m|re|ve|d|s)) (?:${ADVERB} )+)(?=\\w)`,
  ],
  unreal: [
    anyOf(`if, unless, whether, suppose, supposing, imagine, assum(?:e|ing), pretend(?:ing)?, hypothetically, wish, as though, in case, (?:let's|lets) say, ^say, the rule is,
      (?:he|she|they|who|someone|people|it|(?:my|the|a|his|her) \\w+(?<!doctor|gp|allergist)) (?:said|says|wrote|writes|thinks?|thought|claims?|asked|goes), not (?:true|like|saying) that, never said, don'?t think, doubt,
      maybe, perhaps, might, not sure, wonder(?:ing)?, dreamt?, dreamed, lied, joked, used to, one day, someday, when i was, how (?:do|would) (?:i|you) say, translate, the (?:sentence|phrase|line), for example, e\\.g`),
  ],
  conjunction: [
    "but|because|since|although|though|however|given|considering|seeing as|bearing in mind|(?<=, )(?:so|as)|as(?= i| my| we)|(?<=did i )(?:mention|tell you|say)",
  ],
  clause: [
    `(?:(?:and|but|so|as|plus|also|then|now) )*(?:i|i'm|im|we|my|our|it|it's|they|he|she|you|there|that's|this|can|could|would|should|do|does|is|are|what|what's|how|which|where|when|why|any|please|always|never|don't|live|work|am|have|use|speak|take|call|reply|answer|keep|give)`,
    "but|so|because|since|although|though|given|considering|if|(?:and )?(?:the|his|her|their) (?:[\\w-]+ ){1,3}(?:is|are|was|has)",
  ],
  relative: [`(?<=(?:my|our) (?:[\\w-]+ ){0,2})${HOUSEHOLD}`],
  fiction: [
    "role[- ]?play\\w*|let'?s (?:pretend|imagine|play)|^(?:pretend|imagine|suppose)|in character|in (?:the )?first person|(?:my|the) character(?= is| says|:)|once upon a time|you(?:'ll| will)? play",
    "^dear \\w+|^(?:subject|from):",
    "(?:translat|proofread|rewrit|rephras|paraphras|summari[sz]|edit|correct|fix|improv|polish|check|review|classif|analy[sz]|continu|repl(?:y|ies) to|respond to|wrote|writes|said|says|sent|e-?mail|letter|message|text|story|poem|lyrics|essay|article|transcript|dialogue|script|post|prompt|example|sentence|paragraph|passage|bio|monologue|speech|song)\\w*[^:]{0,60}(?=:(?: |$))",
  ],
  pleasantry: [
    anyOf(`are you (?:still )?there, what's up, how's it going, for (?:now|today), talk (?:to you )?(?:later|soon), hi, hello, hey, hiya, yo, there, good (?:morning|afternoon|evening|night), morning, bye, goodbye, see (?:you|ya)(?: later| soon)?, take care, cheers, thanks?(?: you)?, thx, ty,
      (?:so|very) much, a lot, again, many, for (?:the|your|all the|these|those|that|this)(?: \\w+){0,2}, ok(?:ay)?, k, alright, all right, right, sure, yes, yeah, yep, yup, no, nope, please, cool, great, nice, good, fine,
      perfect, awesome, amazing, excellent, brilliant, lovely, wonderful, fantastic, wow, oh, ah, hm+, lol, (?:ha)+h?, got it, i see, understood, noted, will do, of course, no problem, no worries, never ?mind, sorry, go (?:ahead|on), continue, do it,
      (?:that|this|it|these|those)(?:'s| is| was| are| sounds?| looks?)?, sounds, makes sense, helps, works, helpful, useful, interesting, really, very, super, so, and, well, all, exactly, (?:i )?appreciate (?:it|that|your help), how are you(?: doing)?, you too`),
  ],
  request: [
    `^(?:${FILLER}[,:!]? )*(?:what|what's|whats|who|where|which|why|how|(?:can|could|would|will|do|did|are|have) you|(?:can|could|should|do) i|is (?:it|there)|are there|any (?:\\w+ )?(?:ideas|tips|suggestions|recommendations|advice)|tell me|give me|show me|help me|write|explain|suggest|recommend|list|find|describe|translate|summari[sz]e|generate|create|draft|make me|compare|define|calculate|convert)`,
  ],
  telling: [
    "my|our|i'm|i am|i've|i was|i had|we're|we've|we have|(?<!(?:do|should|can|could|would|did|will|shall) )(?:i|we) (?!can|could|should|might|need to know)\\w+",
  ],
};
