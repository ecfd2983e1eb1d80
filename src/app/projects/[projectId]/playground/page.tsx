import { PlaygroundPage } from "@/dashboard/playground/playground-page";

export const metadata = { title: "Playground" };

export default PlaygroundPage;
