import { beforeEach, describe, expect, it } from "vitest";
import { installation } from "@/db/schema/projects";
import { setUpTestApp } from "@/testing/test-app";
import { testModels } from "@/testing/test-models";
import { chooseEmbeddingModel } from "./choose-models";

const newApp = setUpTestApp();
const gemini = { GOOGLE_GENERATIVE_AI_API_KEY: "key" };
const openai = { OPENAI_API_KEY: "key" };
let db;

beforeEach(async () => {
  ({ db } = (await newApp()).services);
  await db.delete(installation);
});

describe("the choice of models", () => {
  it("is Gemini for both when its key is set", async () => {
    expect((await testModels(db, gemini)).status()).toEqual({
      language: { name: "google:gemini-3.5-flash-lite", state: "ready" },
      embedder: { name: "google:gemini-embedding-001@768", state: "ready" },
    });
  });

  it("is a local embedder with no key, and stays so when a key is added", async () => {
    const local = { provider: "local", id: "Xenova/all-MiniLM-L6-v2" };
    expect(await chooseEmbeddingModel({ env: {} }, db)).toEqual(local);
    expect(await chooseEmbeddingModel({ env: gemini }, db)).toEqual(local);
  });

  it("is no model at all on a serverless host with no key", async () => {
    expect((await testModels(db, {}, { serverless: true })).status()).toEqual({ language: null, embedder: null });
  });

  it("keeps the embedding model that was last named, through a spell of none", async () => {
    await testModels(db, gemini);
    await testModels(db, { ...openai, EMBEDDING_MODEL: "openai:text-embedding-3-small@512" });
    expect((await testModels(db, { EMBEDDING_MODEL: "none" })).embedder).toBeNull();
    expect((await testModels(db, { ...gemini, ...openai })).embedder.name).toBe("openai:text-embedding-3-small@512");
  });

  it("falls back to keywords, and says why, when the key of the database's embedder is gone", async () => {
    await testModels(db, gemini);
    const models = await testModels(db, {});
    expect(models.embedder).toBeNull();
    expect(models.logged).toEqual([expect.stringContaining("set GOOGLE_GENERATIVE_AI_API_KEY")]);
  });

  it.each([
    [{ MODEL: "gpt-4o" }, /^MODEL must be google:<id>/],
    [{ MODEL: "google:gemini" }, /^MODEL .* set GOOGLE_GENERATIVE_AI_API_KEY/],
    [{ EMBEDDING_MODEL: "openai:x" }, /^EMBEDDING_MODEL .* set OPENAI_BASE_URL/],
    [{ ...gemini, EMBEDDING_MODEL: "google:x@0" }, /EMBEDDING_MODEL must be from 1/],
    [{ EMBEDDING_MODEL: "local:a/b@64" }, /^EMBEDDING_MODEL .* Remove "@64"/],
    [{ EMBEDDING_MODEL: "local:a/b" }, /^EMBEDDING_MODEL .* serverless/],
  ])("refuses %j with the variable's name and the cure", async (env, message) => {
    await expect(testModels(db, env, { serverless: true })).rejects.toThrow(message);
    expect(await db.select().from(installation)).toEqual([]);
  });

  it("lets a setting name only a model of a provider that is set up", async () => {
    const models = await testModels(db, gemini);
    expect(models.language("google:gemini-3.5-pro").name).toBe("google:gemini-3.5-pro");
    expect(() => models.language("openai:gpt")).toThrow(/set OPENAI_BASE_URL/);
    expect(() => models.language("local:some/model")).toThrow(/Only the server's MODEL/);
    expect(() => models.language("google:../files?x=")).toThrow(/must be google:<id>/);
  });
});
