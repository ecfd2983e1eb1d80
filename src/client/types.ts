import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import type { AppRouter } from "@/api/router";

/** Each procedure's input and output, by the name of its method. */
export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;

/** A procedure's input, less the fields that its method takes as arguments of their own. */
export type Options<Name extends keyof Inputs, Taken extends string> = Omit<Inputs[Name], Taken>;

export type NewMessage = Inputs["addMessages"]["messages"][number];
export type Message = Outputs["listMessages"]["messages"][number];
export type NewFact = Inputs["addFacts"]["facts"][number];
export type Fact = Outputs["listFacts"]["facts"][number];
export type NewNote = Options<"putNote", "dataset">;
export type Note = Outputs["getNote"];
export type Episode = Outputs["getEpisode"]["episode"];
export type Prepared = Outputs["prepare"];
export type Recall = Outputs["recall"];
