import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createAdmission } from "./admission";

test("in a crowd, a request of several steps ends before the last in line begins", async () => {
  const admit = createAdmission();
  const events = [];
  const serve = (id) => async () => {
    events.push(`began ${id}`);
    for (let step = 0; step < 5; step++) await nextTurn();
    events.push(`ended ${id}`);
  };
  await Promise.all(Array.from({ length: 40 }, (_, id) => admit(serve(id))));
  expect(events.indexOf("ended 20")).toBeLessThan(events.indexOf("began 39"));
  expect(events.filter((event) => event.startsWith("began"))).toEqual(
    Array.from({ length: 40 }, (_, id) => `began ${id}`),
  );
});

test("requests that hang or fail keep no other out", async () => {
  const admit = createAdmission();
  for (let hung = 0; hung < 100; hung++) admit(() => new Promise(() => {}));
  await expect(admit(() => Promise.reject(new Error("refused")))).rejects.toThrow("refused");
  const serve = vi.fn();
  await admit(serve);
  expect(serve).toHaveBeenCalledOnce();
});
