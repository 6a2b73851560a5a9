// The modules that UXP provides, as far as the panel uses them.

declare module "premierepro" {
  const ppro: import("@adobe/premierepro").premierepro;
  export = ppro;
}

declare module "uxp" {
  export const entrypoints: { setup(points: { panels: Record<string, { show(): void; hide(): void }> }): void };
}

declare module "fs" {
  export function readFile(path: string, options: { encoding: string }): Promise<string>;
}
