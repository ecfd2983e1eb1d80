import { ThreadPage } from "@/dashboard/threads/thread-page";

export const metadata = { title: "Thread" };

export default ThreadPage;
