import { expect, test } from "vitest";
import { request } from "@/testing/request";
import { serveApi } from "@/testing/serve-api";
import { setUpTestApp } from "@/testing/test-app";

const newApp = setUpTestApp();
const said = ["I like figs.", "My PIN is 9981.", "I have a dog.", "I ski."];
const reply = { role: "assistant", content: "Noted." };

test.each([0, 1, 2])("a history that is sent again does not bring back its deleted message %i", async (place) => {
  const app = await newApp();
  const url = await serveApi(app.services);
  const headers = { authorization: `Token ${app.apiKey}` };
  const call = async (line, body?) => (await request(url, line, { body, headers })).json.results;
  const add = (texts) =>
    call("POST /v3/memories/add/", {
      user_id: "ada",
      messages: texts.flatMap((content) => [{ role: "user", content }, reply]),
    });
  const list = async () =>
    (await call("POST /v3/memories/", { filters: { user_id: "ada" } })).map(({ memory }) => memory).sort();

  await call(`DELETE /v1/memories/${(await add(said.slice(0, 3)))[place].id}/`);
  await add(said);
  expect(await list()).toEqual(said.toSpliced(place, 1).sort());

  // A new message that merely fits a deleted one's place is kept.
  await call(`DELETE /v1/memories/${(await add(["I swim."]))[0].id}/`);
  await add(["I row."]);
  expect(await list()).toContain("I row.");
});
