import postgres from "postgres";
import { expect, onTestFinished, test, vi } from "vitest";
import { readPostgresUrl } from "./postgres-url";

/** What the driver makes of it. It connects to nothing until it has a query. */
const optionsOf = (url) => postgres(readPostgresUrl(url).url).options;

test.each([
  ["localhost/soda", false],
  ["127.0.0.1:5432/soda", false],
  ["[::1]/soda", false],
  ["/soda?host=/var/run/postgresql", false],
  ["postgres/soda", "prefer"],
  ["db.example.com/soda", "verify-full"],
  ["127.example.com/soda", "verify-full"],
  ["10.0.0.5/soda", "verify-full"],
  ["[2001:db8::1]:5432/soda", "verify-full"],
  ["localhost,db.example.com/soda", "verify-full"],
  ["localhost/soda?host=db.example.com", "verify-full"],
  ["db.example.com/soda?sslmode=require", "verify-full"],
  ["db.example.com/soda?ssl=require", "verify-full"],
  ["postgres/soda?sslmode=require", "require"],
  ["localhost/soda?sslmode=require", "require"],
  ["db.example.com/soda?sslmode=require&uselibpqcompat=true", "require"],
  ["db.example.com/soda?sslmode=require&sslaccept=accept_invalid_certs", "require"],
  ["db.example.com/soda?sslmode=disable", false],
  ["db.example.com/soda?sslmode=verify-full", "verify-full"],
  ["db.example.com/soda?sslmode=no-verify", "require"],
  ["db.example.com/soda?sslaccept=strict", "verify-full"],
])("%s has TLS: %s", (address, ssl) => {
  expect(optionsOf(`postgres://soda:p%2Fw@${address}`).ssl).toBe(ssl);
});

test.each([
  ["require", "verify-full"],
  ["no-verify", "require"],
  ["disable", false],
])("PGSSLMODE=%s counts as the URL's own option does", (mode, ssl) => {
  vi.stubEnv("PGSSLMODE", mode);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(optionsOf("postgres://db.example.com/soda").ssl).toBe(ssl);
});

test("with a root certificate, the host's name is checked too", () => {
  expect(Object.keys(optionsOf("postgres://db.example.com/soda?sslrootcert=package.json").ssl)).toEqual(["ca"]);
});

test("takes what Supabase, Prisma and Neon hand out, and sends Postgres only its own settings", () => {
  const query = "pgbouncer=true&schema=public&supa=base-pooler.x&connection_limit=2&channel_binding=require";
  const url = `postgresql://postgres.ref:p@ss@pooler.example.com:6543/postgres?${query}&options=endpoint%3Dep-1%20-c%20a`;
  expect(readPostgresUrl(url).isPooled).toBe(true);
  const { connection, max, pass, channel_binding } = optionsOf(url);
  expect([max, pass, channel_binding]).toEqual([2, "p@ss", "require"]);
  expect(connection).toEqual({ application_name: "postgres.js", options: "endpoint=ep-1 -c a" });
});

test.each(["hunter/two", "hunter?two", "123/hunter", "123?hunter", "a@hunter/two", "hunter?a=b", "hunter#a/b"])(
  "refuses the unencoded password %s without repeating it",
  (password) => {
    const read = () => readPostgresUrl(`postgres://soda:${password}@db.example.com/soda`);
    expect(read).toThrow(/URL-encode/);
    expect(read).not.toThrow(/hunter/);
  },
);

test("refuses a schema that Soda would not use", () => {
  expect(() => readPostgresUrl("postgres://localhost/soda?schema=app")).toThrow(/`public`/);
});
