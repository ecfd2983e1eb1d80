import { RecallsPage } from "@/dashboard/recalls/recalls-page";

export const metadata = { title: "Recalls" };

export default RecallsPage;
