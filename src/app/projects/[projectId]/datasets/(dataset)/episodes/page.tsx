import { EpisodesPage } from "@/dashboard/episodes/episodes-page";

export const metadata = { title: "Episodes" };

export default EpisodesPage;
