/**
 * English words that shape a question without saying what it is about. Rarity does not discount them enough, since
 * "when" and "did" are common in queries and rare in what people tell.
 */
export const FUNCTION_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those some any each both other such
  i me my mine myself we us our you your he him his she her it its they them their
  i'm i've i'd i'll it's that's what's who's where's don't didn't doesn't
  what which who whom whose when where why how
  am is are was were be been being do does did done doing have has had having
  can could will would shall should might must
  of in on at to for from by with about as into over after before during between through up out
  and or but if so than then because while not no there also very just many much please`.split(/\s+/),
);
