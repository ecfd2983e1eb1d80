import { SearchPage } from "@/dashboard/search/search-page";

export const metadata = { title: "Search" };

export default SearchPage;
