import { z } from "zod";
import { credentials, newOperator, operator, passwordChange, signedIn } from "@/contract/admin";
import { id } from "@/contract/fields";
import { changePassword, createOperator, listOperators, removeOperator } from "@/projects/operators/operators";
import { signIn, signOut } from "@/projects/operators/sessions";
import { operatorProcedure, publicProcedure } from "../../trpc";

const done = z.object({ ok: z.literal(true) });

export const operatorProcedures = {
  signIn: publicProcedure
    .meta({ rest: { method: "POST", path: "/auth/login" }, summary: "Sign in as an operator." })
    .input(credentials)
    .output(signedIn)
    .mutation(({ ctx, input }) => signIn(ctx.db, input, ctx.now())),

  signOut: operatorProcedure
    .meta({ rest: { method: "POST", path: "/auth/logout" }, summary: "End this sign-in." })
    .output(done)
    .mutation(async ({ ctx }) => {
      await signOut(ctx.db, ctx.session);
      return { ok: true };
    }),

  me: operatorProcedure
    .meta({ rest: { method: "GET", path: "/auth/me" }, summary: "Say who is signed in." })
    .output(z.object({ user: operator }))
    .query(({ ctx }) => ({ user: ctx.session.operator })),

  changePassword: operatorProcedure
    .meta({ rest: { method: "POST", path: "/auth/password" }, summary: "Change your password and end other sign-ins." })
    .input(passwordChange)
    .output(done)
    .mutation(async ({ ctx, input }) => {
      await changePassword(ctx.db, { ...input, session: ctx.session }, ctx.now());
      return { ok: true };
    }),

  listOperators: operatorProcedure
    .meta({ rest: { method: "GET", path: "/dashboard/operators" }, summary: "List the operators." })
    .output(z.object({ operators: z.array(operator) }))
    .query(async ({ ctx }) => ({ operators: await listOperators(ctx.db) })),

  createOperator: operatorProcedure
    .meta({ rest: { method: "POST", path: "/dashboard/operators", status: 201 }, summary: "Add an operator." })
    .input(newOperator)
    .output(operator)
    .mutation(({ ctx, input }) => createOperator(ctx.db, input, ctx.now())),

  removeOperator: operatorProcedure
    .meta({
      rest: { method: "DELETE", path: "/dashboard/operators/{operatorId}" },
      summary: "Remove another operator.",
    })
    .input(z.object({ operatorId: id }))
    .output(done)
    .mutation(async ({ ctx, input }) => {
      await removeOperator(ctx.db, ctx.session, input.operatorId);
      return { ok: true };
    }),
};
