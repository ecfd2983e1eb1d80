import { finishedTurn, finishTurnInput } from "@/contract/history";
import { getProfileInput, userProfile } from "@/contract/profile";
import {
  foundEpisodes,
  recalled,
  recallInput,
  searchEpisodesInput,
  startedTurn,
  startTurnInput,
  takenTurn,
  turnInput,
} from "@/contract/recall";
import { finishTurn } from "@/memory/operations/history/finish-turn";
import { startTurn, turn } from "@/memory/operations/turn";
import { getProfile } from "@/memory/recall/get-profile";
import { recallFrom, startAhead } from "@/memory/recall/head-start";
import { searchEpisodes } from "@/memory/recall/search-episodes";
import { appendProcedure, readProcedure } from "../trpc";

export const recallProcedures = {
  recall: readProcedure
    .meta({
      rest: { method: "POST", path: "/v1/memory/recall" },
      summary: "Recall what bears on a query, as a block ready for a prompt.",
      startAhead(ctx, input) {
        const { data } = recallInput.safeParse(input);
        return data && startAhead(ctx, data);
      },
    })
    .input(recallInput)
    .output(recalled)
    .query(({ ctx, input }) => recallFrom(ctx.headStart, ctx, input)),

  turn: appendProcedure
    .meta({
      rest: { method: "POST", path: "/v1/memory/turn" },
      summary: "Append messages, then prepare and recall, in one request.",
    })
    .input(turnInput)
    .output(takenTurn)
    .mutation(({ ctx, input }) => turn(ctx, input)),

  startTurn: appendProcedure
    .meta({
      rest: { method: "POST", path: "/v1/memory/turn/start" },
      summary: "Store what is new in the app's own history, and recall for the reply.",
    })
    .input(startTurnInput)
    .output(startedTurn)
    .mutation(({ ctx, input }) => startTurn(ctx, input)),

  finishTurn: appendProcedure
    .meta({
      rest: { method: "POST", path: "/v1/memory/turn/finish" },
      summary: "Store a reply, unless what it answers has changed since the turn started.",
      readsThreadAhead: true,
    })
    .input(finishTurnInput)
    .output(finishedTurn)
    .mutation(({ ctx, input }) => finishTurn(ctx, input, ctx.namedThread)),

  getProfile: readProcedure
    .meta({
      rest: { method: "GET", path: "/v1/memory/datasets/{dataset}/profile" },
      summary: "Read what heads every block: constraints, pins, standing instructions and who the user is.",
    })
    .input(getProfileInput)
    .output(userProfile)
    .query(({ ctx, input }) => getProfile(ctx, input)),

  searchEpisodes: readProcedure
    .meta({
      rest: { method: "GET", path: "/v1/memory/episodic/datasets/{dataset}/episodes/search" },
      summary: "Search the summaries of past conversations.",
    })
    .input(searchEpisodesInput)
    .output(foundEpisodes)
    .query(({ ctx, input }) => searchEpisodes(ctx, input)),
};
