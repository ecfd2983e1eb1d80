import { SettingsPage } from "@/dashboard/settings/settings-page";

export const metadata = { title: "Settings" };

export default SettingsPage;
