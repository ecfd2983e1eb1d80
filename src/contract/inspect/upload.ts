import { z } from "zod";
import { datasetRef, name } from "../fields";

export const UPLOAD_PATH = "/api/import";
export const MOST_UPLOAD_BYTES = 1024 ** 3;

/** The query string of an upload. Each option is the `soda import` flag of the same name. */
export const uploadOptions = datasetRef
  .extend({
    dateOrder: z.enum(["dmy", "mdy", "ymd"]).optional(),
    timezone: name.optional(),
    role: name.transform((list) => list.split(",").map((pair) => pair.trim())).optional(),
    user: name.optional(),
    encoding: name.optional(),
    skipUnreadable: z.stringbool().optional(),
  })
  .strict();
