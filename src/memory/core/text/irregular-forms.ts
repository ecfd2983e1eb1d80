/** Each line is a word, then its forms that no stemmer reaches. Forms that are also other words, such as "left", are left out. */
const LINES = `become became|begin began begun|break broke broken|bring brought|build built|buy bought|catch caught
choose chose chosen|come came|draw drew drawn|drink drank|drive drove driven|eat ate eaten|fall fell fallen|feed fed
feel felt|fight fought|find found|fly flew flown|forget forgot forgotten|get got gotten|give gave given|go went gone goes
grow grew grown|hear heard|hide hid hidden|hold held|keep kept|know knew known|lead led|learn learnt|lend lent|lose lost
make made|mean meant|meet met|pay paid|ride rode ridden|run ran|say said|see saw seen|seek sought|sell sold|send sent
shoot shot|show shown|sing sang sung|sit sat|sleep slept|speak spoke spoken|spend spent|stand stood|steal stole stolen
swim swam swum|take took taken|teach taught|tell told|think thought|throw threw thrown|understand understood
wake woke woken|wear wore worn|win won|write wrote written
child children|foot feet|man men|mouse mice|person people|tooth teeth|wife wives|woman women`;

/** People ask "what did I buy?" and tell "I bought". */
export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  LINES.split(/[|\n]/).flatMap((line) => {
    const [base = "", ...forms] = line.split(" ");
    return forms.map((form): [string, string] => [form, base]);
  }),
);
