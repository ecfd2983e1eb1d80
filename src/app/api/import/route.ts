import { serveUpload } from "@/cli/import/serve-upload";

export const POST = serveUpload;
