/** The words that a fact's vector is made from. Whoever compares a new claim with stored facts embeds the same. */
export function factText(fact: { subject: string; predicate: string; object: string }): string {
  return `${fact.subject} ${fact.predicate.replaceAll("_", " ")} ${fact.object}`;
}
