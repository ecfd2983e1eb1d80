import { KeysPage } from "@/dashboard/keys/keys-page";

export const metadata = { title: "API keys" };

export default KeysPage;
