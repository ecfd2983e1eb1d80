import { pipelineScript } from "./pipeline-script";
import { type ScriptedModel, scriptedModel } from "./scripted-models";

const livesIn = { predicate: "lives in", objectType: "PLACE", oneValue: true } as const;

/** A model that finds a fact in each of a few sentences. Its summaries repeat all that it was shown. */
export function everydayModel(): ScriptedModel {
  return scriptedModel(
    pipelineScript({
      "I live in Ghent": { ...livesIn, object: "Ghent" },
      "I live in Tartu": { ...livesIn, object: "Tartu" },
      "I keep bees": { predicate: "keeps", object: "bees", objectType: "THING" },
      "I play cello": { predicate: "plays", object: "cello", objectType: "SKILL" },
    }),
  );
}
