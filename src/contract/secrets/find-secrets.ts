import { findCardNumbers } from "./card-numbers";

// Every pattern here takes linear time: a repeat is either bounded, or tried once for each run of its characters.
// The text may be JSON, as a tool's result or a prompt is, so `\n` counts as a line break and `\"` as a quote.

export interface Secret {
  kind: "card number" | "private key" | "secret";
  start: number;
  end: number;
}

/** Also after an escape, as in `Bearer%20`, and after the dash of a list or a diff. */
const WORD_START = String.raw`(?:(?<![\w-])|(?<=\\[nrt]|%[\dA-F]{2}|(?:^|\s|\\n)-))`;

/** Keys and tokens that their issuer marks. Each pattern is the least that one has, and the rest of its word goes with it. */
const ISSUED_TOKENS = [
  // OpenAI, Anthropic, OpenRouter and the many that copy them
  String.raw`sk-(?:(?:proj|ant|or|svcacct|admin|live|test|lf)-[\w-]{16}|(?:[a-z\d]{1,10}-){0,2}[A-Za-z\d]{20})`,
  // Stripe, Clerk and Standard Webhooks
  String.raw`[sr]k_(?:live|test|prod)_[A-Za-z\d]{10}|sk_[A-Za-z\d]{24}|whsec_[\w+/]{20}[\w+/=]*`,
  // AWS and Google
  String.raw`(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30}|ya29\.[\w.-]{20}|GOCSPX-[\w-]{20}|1//0[\w-]{30}`,
  // GitHub, GitLab, npm, PyPI, RubyGems and Docker Hub
  String.raw`gh[pousr]_[A-Za-z\d]{20}|github_pat_\w{22}|gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20}|npm_[A-Za-z\d]{30}`,
  String.raw`pypi-AgE[\w-]{30}|rubygems_[a-f\d]{40}|dckr_pat_[\w-]{20}`,
  // Slack, Discord and Telegram
  String.raw`(?:xox[abeoprs]|xapp)-\d[\w-]{10}|[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27}|(?:bot)?\d{8,10}:AA[\w-]{30}`,
  // SendGrid, Mailgun, Mailchimp, Brevo and Twilio
  String.raw`SG\.[\w-]{16,32}\.[\w-]{16}|key-[a-f\d]{32}|[a-f\d]{32}-us\d|xkeysib-[a-f\d]{32}|SK[a-f\d]{32}`,
  // Hugging Face, Groq, Replicate, xAI, Perplexity, NVIDIA, Tavily, Pinecone and LangSmith
  String.raw`(?:hf_|gsk_|r8_|xai-|pplx-)[A-Za-z\d]{30}|(?:nvapi-|tvly-|pcsk_|lsv2_)[\w-]{28}`,
  // Shopify, Square, DigitalOcean, Databricks, Supabase, Netlify, Vault, Doppler and age
  String.raw`shp(?:at|ca|pa|ss)_[a-fA-F\d]{32}|sq0(?:atp|csp)-[\w-]{22}|do[opr]_v1_[a-f\d]{40}|dapi[a-f\d]{32}`,
  String.raw`(?:sbp_|nfp_)[A-Za-z\d]{30}|sb_secret_[\w-]{20}|hv[sb]\.[\w-]{24}|dp\.(?:pt|st)\.[\w.]{30}|AGE-SECRET-KEY-1\w{50}`,
  // Notion, Linear, Atlassian, Figma, Postman, Grafana, Sentry, and Soda itself
  String.raw`(?:ntn_|secret_|lin_api_)[A-Za-z\d]{36}|ATATT3[\w=-]{30}[\w=-]*|(?:figd_|PMAK-|glsa_|sntry[su]_)[\w-]{30}|ms_(?:session_)?[a-f\d]{64}`,
  // A JSON Web Token. A long payload has been taken for a pasted file by now.
  String.raw`eyJ[\w-]{8}[\w-]*(?:\.(?:[\w-]+|\[attachment\])){2,4}`,
];

const KEY_LINE_BREAK = String.raw`(?:[\s>|]|\\{1,2}[nr]){1,16}`;
const KEY_MARK = "[A-Z\\d ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{3,5}";
const KEY_START = new RegExp(`-{3,5} ?BEGIN ${KEY_MARK}`, "g");
/** The next line of a key: its end, a header, data, or the short last line of data. */
const KEY_LINE = new RegExp(
  String.raw`(?:[\s>|"'+,]|\\{1,2}[nr]){0,24}(?:(?<last>-{3,5} ?END ${KEY_MARK})|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\"]{0,80}|(?<data>[A-Za-z\d+/=]{16}[A-Za-z\d+/=]*|\[attachment\]|[A-Za-z\d+/]{0,15}={1,2}[A-Za-z\d+/]{0,4}|[A-Za-z\d+/]{1,15}(?=(?:[\s>|"'+,]|\\{1,2}[nr]){0,24}(?:-{3,5} ?END|=))))`,
  "y",
);
/** Lines of a key whose start is elsewhere, as in a later message or a later passage of a note. */
const KEY_DATA = new RegExp(
  String.raw`(?:(?<![\w+/\\])|(?<=\\n))(?:[A-Za-z\d+/]{64}(?:[A-Za-z\d+/]{6})?${KEY_LINE_BREAK}[A-Za-z\d+/]{64}|(?:[A-Za-z\d+/]{64,70}${KEY_LINE_BREAK})?[A-Za-z\d+/]{4,70}={0,2}(?=${KEY_LINE_BREAK}-{3,5} ?END ${KEY_MARK}))[A-Za-z\d+/=]*`,
  "g",
);
const PUBLIC_START = /BEGIN [A-Z\d ]{0,20}(?:CERTIFICATE|PUBLIC KEY|SIGNATURE)[A-Z ]{0,10}-{3,5}(?:\s|\\[nr])*$/;

/** Where the lines of a key that go on at `from` end, and whether any holds data. */
function readKeyLines(text: string, from: number): { end: number; hasData: boolean } {
  let [end, hasData] = [from, false];
  KEY_LINE.lastIndex = from;
  for (let line = KEY_LINE.exec(text); line; line = line.groups?.last ? null : KEY_LINE.exec(text)) {
    end = KEY_LINE.lastIndex;
    hasData ||= line.groups?.data !== undefined;
  }
  return { end, hasData };
}

function findPrivateKeys(text: string): Secret[] {
  const keys: Secret[] = [];
  for (const pattern of [KEY_START, KEY_DATA]) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const { 0: opening, index: start } = match;
      const isData = pattern === KEY_DATA;
      // Hashes in a list are as long as a key's lines.
      if (isData && !(/[g-z]/.test(opening) && /[G-Z]/.test(opening))) continue;
      const { end, hasData } = readKeyLines(text, pattern.lastIndex);
      pattern.lastIndex = end;
      const isSecret = isData ? !PUBLIC_START.test(text.slice(Math.max(0, start - 60), start)) : hasData;
      if (isSecret) keys.push({ kind: "private key", start, end });
    }
  }
  return keys;
}

/** What examples and code have in a secret's place. */
const PLACEHOLDER =
  /^[$<{[%(*.]|^(?:my|the|db)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|key|null|none|true|false|undefined|required)$|your|example|change_?(?:me|it)|placeholder|_here$|xxxx|\.\.\.|^[a-z_.]+[([]|\benv\b|^[A-Z]+(?:_[A-Z]+)+$/i;

/** Patterns that match a whole secret, or end with one in their first group. */
const PATTERNS: { pattern: RegExp; unless?: RegExp }[] = [
  { pattern: new RegExp(String.raw`${WORD_START}(?:${ISSUED_TOKENS.join("|")})(?:\.?[\w-]+){0,4}`, "g") },
  // Any other key in OpenAI's style, if it has digits and capitals
  { pattern: /(?<![A-Za-z\d-])sk-(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Z])[\w-]{20,500}/g },
  // The password in an address, and addresses that are passwords themselves
  { pattern: /:\/\/[^\s:/@"\\]{0,100}:(?!\d{1,5}[?#])([^\s/"\\]{3,200})(?=@[\w[])/g, unless: PLACEHOLDER },
  // A database's password is often left with its slashes. What has a port before the slash is a path.
  {
    pattern:
      /\b(?:postgres(?:ql)?|mysql|mongodb(?:\+srv)?|rediss?|amqps?):\/\/[\w.-]{0,100}:(?!\d{1,5}[/?#])([^\s"\\,]{3,200})(?=@[\w[])/g,
    unless: PLACEHOLDER,
  },
  { pattern: /[?&](?:sig|appid|X-Amz-Signature|X-Amz-Security-Token)=([\w%+/=-]{32,2000})/g, unless: PLACEHOLDER },
  { pattern: /(?:hooks\.slack\.com\/(?:services|workflows)|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{24,200})/g },
  { pattern: /Authorization\\?["']?: ?\\?["']?Basic ([A-Za-z\d+/]{8,500}={0,2})/gi },
  // A variable in a .env file, and a password in a connection string
  {
    pattern:
      /(?<!WI_?FI_|WLAN_)(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|[A-Z]_PWD|SECRET|SECRET_KEY|API_?KEY|_TOKEN)(?:=| = (?=\\?["']))\\?["']?([^\s"'`\\,;]{8,500})/g,
    unless: PLACEHOLDER,
  },
  // A password in YAML or in code. One with no digit may be a variable's name or a type.
  {
    pattern:
      /password(?<!(?:wi[_-]?fi|wlan).password)(?: ?= ?|(?<=(?:[_.']|(?:\n|\\n) {1,16})password)\\?["']?: )\\?["']?((?=[^\s"'`\\,;&]{0,200}\d)[^\s"'`\\,;&]{8,200})/gi,
    unless: new RegExp(String.raw`${PLACEHOLDER.source}|password|\w\.\w+\(`, "i"),
  },
  // A login, pasted as two lines
  {
    pattern:
      /\b(?:user(?:name)?|login|e-?mail): [^\s\\]{1,100}(?:\s|\\[nr]){1,8}pass(?:word)?: \\?["']?((?=[^\s"'`\\]{0,200}\d)[^\s"'`\\,]{6,200})/gi,
    unless: new RegExp(String.raw`${PLACEHOLDER.source}|password|\w\.\w+\(`, "i"),
  },
  { pattern: /"(?:db_?)?password\\?": ?\\?"([^\s"\\]{8,200})/gi, unless: PLACEHOLDER },
  { pattern: /\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:([^\s"'\\]{6,200})/g, unless: PLACEHOLDER },
  { pattern: /; ?(?:Password|Pwd)=([^\s"'\\;]{4,200})/gi, unless: PLACEHOLDER },
  // A password on a command line, in XML, in a pair of strings, and in a Kubernetes list of variables
  { pattern: /(?:--password|\bsshpass -p) \\?["']?((?=[^\s"'`\\]{0,200}\d)[^\s"'`\\,]{6,200})/g, unless: PLACEHOLDER },
  { pattern: /\bmysql(?:dump|admin)? [^\n]{0,200}?(?<= )-p\\?["']?([^\s"'`\\,]{6,200})/g, unless: PLACEHOLDER },
  { pattern: /<password>([^\s<"\\]{6,200})(?=<\/)/gi, unless: PLACEHOLDER },
  {
    pattern:
      /(?:\(\\?["']\w{1,40}_PASSWORD\\?["'], ?\\?["']|_PASSWORD(?:\s|\\[nr]){1,24}value: \\?["']?)([^\s"'`\\,]{8,200})/g,
    unless: PLACEHOLDER,
  },
  // A session's cookie, and the token that follows a Twilio account's id
  {
    pattern:
      /\b(?:(?:J|PHP)SESS(?:ION)?ID|connect\.sid|[Cc]ookie: [^\n]{0,300}?(?:session(?:_?id)?|\bsid))=([\w%.+/=-]{20,1000})/g,
    unless: PLACEHOLDER,
  },
  { pattern: /\bAC[a-f\d]{32}[\s"'\\,:]{1,12}([a-f\d]{32})\b/g },
  // A card's security code or PIN, and a wallet's recovery phrase
  {
    pattern:
      /\b(?:cv[vc]2?|card(?:'s)? (?:security code|pin)|digits on the back)(?: code| number)?(?: is| are|[\s:=#"'\\]){0,6}(\d{3,4})(?!\d)/gi,
  },
  {
    pattern:
      /(?:(?:[Ss]eed|[Rr]ecovery) [Pp]hrase|[Mm]nemonic)(?: is|[\s:="']){1,6}((?:(?:\d\d?[.)] ?)?[a-z]{3,8},?(?:\s{1,2}|\\n)){11,23}(?:\d\d?[.)] ?)?[a-z]{3,8})\b/g,
    unless: /\b(?:the|and|for|your|with)\b/,
  },
];

const LONG_WORD = /(?:(?<![\w+/.~\\-])|(?<=\\[nrt]))(?=[\w+/.~-]{16})[\w+/.~-]+={0,2}/g;
const CONTEXT_CHARS = 80;
/** What may stand between a name and its value, as in `key for the staging server is "`. */
const LINK = String.raw`(?: (?:for|to|of|on|from|in|für|de|para|pour)(?: [\p{L}\d.'-]{1,20}){1,4})?(?:\b(?:is|was|to|now|here|it|this|ist|lautet|est|es)\b|['’]s|\\n|[\s:：=>,"'\x60*\\\](—–是为はé-]){1,16}$`;
const SECRET_NAME = new RegExp(
  `(?:(?:api|access|secret|private|auth|account|app|master|admin|signing|encryption|subscription|service|role|licen[sc]e)[ _-]?keys?|secret(?:_key_base)?|token|bearer|credentials?|authorization|[?&]sig(?:nature)?|[?&]key|schlüssel|clave(?: api)?|clé(?: api)?|ключ|токен|密钥|令牌|キー|トークン)${LINK}`,
  "iu",
);
/** A name that leaves no doubt may stand further off, or follow its value. */
const PLAIN_NAME = "(?:api|access|secret|auth)[ _-]?(?:key|token)";
const NAME_EARLIER = new RegExp(String.raw`${PLAIN_NAME}\b[^.!?\n"]{0,50}(?:\bis|[:=])[\s"'\x60*]{1,4}$`, "i");
const NAME_AFTER = new RegExp(String.raw`^["'\x60]? is (?:my|the|our) (?:\w+ )?${PLAIN_NAME}`, "i");
const ANY_KEY = new RegExp(`key${LINK}`, "iu");
const OTHER_NAME = new RegExp(
  String.raw`(?:(?:(?<![a-z])(?:id|uuid|guid|commit|hash|sha\d*|md5|checksum|digest|fingerprint|order|tracking|address|wallet|file|etag|cursor|ssh-\w+)|base64,?)(?: number)?|(?:wi-?fi|wlan|wpa2?|network) (?:key|password)|(?:public|publishable|primary|foreign|partition|sort|cache|idempotency|object|s3|row|issue|page|next|continuation|sync)[ _-]?(?:key|token))${LINK}`,
  "iu",
);
const HASH_OR_UUID = /^(?:[a-f\d]{40}|[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12})$/i;
const BASE64 = /^[A-Za-z\d+][A-Za-z\d+/]{31,99}={0,2}$/;
/** Wallets' addresses, IPFS's and Google Drive's ids, and SSH's public keys. */
const PUBLIC_ID = /^(?:0x|Qm|AAAA|[13]\w{25,34}$|1\w{43}$)/;

/** The share of its characters at which a word goes from letters to digits or back, or from lower to upper case. */
function randomness(word: string): number {
  return (word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0) / word.length;
}

/** Whether a long word is a secret, by how it is introduced. With no name, only one that is plainly random is. */
function isSecretWord(word: string, before: string, after: string): boolean {
  const share = randomness(word);
  const hasDigitsInRun = word.split(/[^A-Za-z\d]/).some((run) => run.length >= 16 && /\d\D*\d\D*\d/.test(run));
  // Such as `generateTokenV2ForUser`, or `billing-service-2024`.
  const isMadeOfWords = word.replace(/[A-Z]?[a-z]{3,}/g, "").length < 0.4 * word.length;
  const looksRandom =
    /[a-z]{24}/.test(word) ||
    (hasDigitsInRun ? share > 0 : !isMadeOfWords && share >= (/\d\D*\d/.test(word) ? 0.1 : 0.2));
  if (!(looksRandom || HASH_OR_UUID.test(word)) || after.startsWith("(") || OTHER_NAME.test(before)) return false;
  if (SECRET_NAME.test(before) || NAME_AFTER.test(after)) return true;
  if (ANY_KEY.test(before) || NAME_EARLIER.test(before)) return word.length >= 20 && !HASH_OR_UUID.test(word);
  const isMixed = share >= 0.25 && /[g-z]/.test(word) && /[G-Z]/.test(word) && /\d/.test(word);
  // Inside an address or a list of lines, it is an id or a piece of a file.
  const standsAlone = !/[?&]\w+=$|[%@#]$|[A-Za-z\d+/]{60}(?:\s|\\[nr])+$|-{5}(?:\s|\\[nr])+$/.test(before);
  return isMixed && BASE64.test(word) && !PUBLIC_ID.test(word) && !/\/[a-z]{4,}\//.test(word) && standsAlone;
}

function findSecretWords(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { 0: run, index: start } of text.matchAll(LONG_WORD)) {
    let { length } = run;
    while (run[length - 1] === ".") length--;
    const [word, end] = [run.slice(0, Math.min(length, 500)), start + length];
    const [before, after] = [text.slice(Math.max(0, start - CONTEXT_CHARS), start), text.slice(end, end + 40)];
    if (length >= 16 && isSecretWord(word, before, after)) secrets.push({ kind: "secret", start, end });
  }
  return secrets;
}

/** Such as ", security code 918" or "|09|2029|918". Anywhere but after a card, those may be a door's code or any number. */
const CODE_AFTER_CARD =
  /^(?:.{0,50}?(?:security code|\b(?:code|csc|cid|pin)|prüf(?:ziffer|nummer)|cryptogramme|código de seguridad|安全码)(?<!(?:post|postal|zip|area|error).code)(?: is|[\s:：=#"'\\]){0,6}|[\s,|]{1,3}(?:exp\w{0,4}:? )?(?:0\d|1[0-2])[/|](?:20)?\d\d[\s,|]{1,3})(\d{3,4})(?![\w/-]|[.,]\d| \d{4})/is;

function findCards(text: string): Secret[] {
  return findCardNumbers(text).flatMap((at): Secret[] => {
    const card: Secret = { kind: "card number", ...at };
    const [upToCode, code] = CODE_AFTER_CARD.exec(text.slice(at.end, at.end + 100)) ?? [];
    if (!upToCode || !code) return [card];
    const end = at.end + upToCode.length;
    return [card, { kind: "secret", start: end - code.length, end }];
  });
}

/** Where the card numbers, keys and tokens of a text are, in order and with no overlaps. */
export function findSecrets(text: string, foundOtherwise: Secret[] = []): Secret[] {
  const found = findPrivateKeys(text).concat(findCards(text), findSecretWords(text));
  for (const { pattern, unless } of PATTERNS) {
    // `matchAll` copies its pattern, which costs more than searching a short text.
    if (text.search(pattern) < 0) continue;
    for (const { 0: whole, 1: value = whole, index } of text.matchAll(pattern)) {
      const end = index + whole.length;
      if (!unless?.test(value)) found.push({ kind: "secret", start: end - value.length, end });
    }
  }
  const secrets: Secret[] = [];
  for (const secret of found.concat(foundOtherwise).sort((a, b) => a.start - b.start)) {
    const last = secrets.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else secrets.push(secret);
  }
  return secrets;
}
