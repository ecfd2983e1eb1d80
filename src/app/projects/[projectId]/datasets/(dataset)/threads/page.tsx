import { ThreadsPage } from "@/dashboard/threads/threads-page";

export const metadata = { title: "Threads" };

export default ThreadsPage;
