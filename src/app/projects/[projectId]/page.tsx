import { OverviewPage } from "@/dashboard/overview/overview-page";

export const metadata = { title: "Overview" };

export default OverviewPage;
