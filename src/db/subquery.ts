import { QueryBuilder } from "drizzle-orm/pg-core";

/** Builds subqueries that belong to no connection. */
export const subquery = new QueryBuilder({ casing: "snake_case" });
