import { serveUpload } from "@/server/serve-upload";

export const POST = serveUpload;
