import { z } from "zod";

export const pageOptions = {
  limit: z.int().min(1).max(200).default(50).describe("The most rows to return."),
  cursor: z.string().max(4096).optional().describe("The `nextCursor` of the page before, with the same filters."),
};

export const pageFields = {
  total: z.int().describe("How many rows match, on all pages."),
  nextCursor: z.string().nullable().describe("Null on the last page."),
};

export const countOption = {
  countUpTo: z.int().min(0).optional().describe("Stops `total` at this number, which is quicker in a large dataset."),
};
