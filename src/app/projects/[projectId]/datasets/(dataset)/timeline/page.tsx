import { TimelinePage } from "@/dashboard/timeline/timeline-page";

export const metadata = { title: "Timeline" };

export default TimelinePage;
