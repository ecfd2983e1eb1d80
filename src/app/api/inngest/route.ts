import { apiRoute } from "@/server/route-handler";

export const { GET, POST, PUT, PATCH, DELETE, OPTIONS } = apiRoute;

/** In seconds: the most that Vercel's free plan allows. A step makes a model call, which may take two minutes. */
export const maxDuration = 300;
