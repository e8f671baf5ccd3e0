// The types that the studio's modules and the systems' panels share. Only the type check reads them.

type Bytes = Uint8Array<ArrayBuffer>;
type Values = Record<string, unknown>;

// What the server sends. See describe.py and session.py.

/** A parameter or option, as its control needs it. */
interface Declaration {
  name: string;
  about: string;
  default?: unknown;
  slider?: [number, number] | null;
  choices?: unknown[];
  suggestions?: string[];
  kind?: "switch" | "whole" | "text";
}

/** A system that has a tab. */
interface SystemInfo {
  name: string;
  title: string | null;
  /** The systems whose panels this tab shows, if they have one. */
  panels: string[];
  equation: string[];
  look: "tones" | "shapes" | "cells";
  paintable: boolean;
  brush: number;
  controls: Declaration[];
  inputs: Record<string, { names: string[]; about: string; picture: boolean }>;
  /** Each preset's description, by name. */
  presets: Record<string, string>;
}

/** All that stays the same while the studio runs. */
interface Catalogue {
  systems: SystemInfo[];
  palettes: Record<string, string[]>;
  export_options: Declaration[];
  /** The export options that each suffix uses. */
  formats: Record<string, string[]>;
}

/** All that the controls show. */
interface Scene {
  system: string;
  preset: string | null;
  parameters: Values;
  inputs: Record<string, string>;
  size: number[];
  zoom: number;
  seed: string;
  palette: string;
  /** Red, green and blue for each of 256 levels. */
  colours: number[];
  steps_a_frame: number;
  /** The patterns in the open file, if it has several. */
  entries: string[];
  /** The figures of a finished pattern that is shown over the running one. */
  still: { size: number[]; seed: number } | null;
}

/** The header of a picture, whose bytes are one for each cell's level, and then any tints. */
interface Frame {
  step: number;
  /** Rows and columns. */
  shape: number[];
  /** The top, left, height and width of what is shown, in the cells that strokes use. */
  extent: number[];
  notice: string | null;
  replaying: boolean;
  replay_ended: boolean;
  finished: boolean;
}

type SceneMessage = "scene" | "system" | "preset" | "change" | "restart" | "open" | "entry" | "still" | "leave_still";

/** The header of the reply to each type of message. */
interface Replies extends Record<SceneMessage, { scene: Scene }> {
  hello: Catalogue & { scene: Scene };
  frame: Frame;
  stroke: Values;
  thumbnail: Values;
  question: Values;
  code: { text: string };
  export: { name: string };
}

type Message<Type> = { type: Type } & Values;

/** Send a message. If it is refused, the reply's header holds only `error`. */
type Ask = <Type extends keyof Replies>(
  message: Message<Type>,
  bytes?: Bytes,
) => Promise<[Replies[Type] & { error?: string }, Bytes]>;

// What a panel is given, and what it returns.

interface Stroke {
  points: number[][];
  radius: number;
  erase: boolean;
}

/** The canvas. */
interface Stage {
  element: HTMLElement;
  /** A layer over the canvas for panels to fill. It is emptied when the tab changes. */
  overlay: HTMLElement;
  /** How many times the picture repeats each way. */
  tiles: number;
  /** The brush's radius, as a fraction of the picture's width. */
  brush: number;
  erasing: boolean;
  /** Whether a stroke that begins on a full cell erases. It is reset when the tab changes. */
  togglesCells: boolean;
  setScene(scene: Scene, system: SystemInfo): void;
  setFrame(frame: Frame, bytes: Bytes): void;
}

/** What asks for frames. */
interface Player {
  playing: boolean;
  /** Each 1 doubles the steps in a frame. 0 is the system's usual pace. */
  speed: number;
  /** While this is set, no frames are fetched. */
  suspended: boolean;
  /** Fetch a frame even if paused. */
  refresh(): void;
  step(): void;
  setScene(scene: Scene): void;
  close(): void;
}

interface App {
  ask: Ask;
  stage: Stage;
  player: Player;
  /** The system whose tab is open. */
  readonly system: SystemInfo;
  /** Show a line of text over the canvas for a while. */
  tell(text: string, seconds?: number): void;
  /** Show a busy pointer until the promise settles. */
  busy<Result>(promise: Promise<Result>): Promise<Result>;
  /** Send a message, and show its scene or its refusal. Resolves to whether it was accepted. */
  send(message: Message<SceneMessage>, bytes?: Bytes): Promise<boolean>;
  /** The same, and then play. */
  start(message: Message<SceneMessage>): Promise<void>;
  /** Set parameters, options or inputs. Resolves to the reason, if they are refused. */
  change(values: Values): Promise<string | undefined>;
  show(scene: Scene): void;
  close(): void;
}

/**
 * The default export of a system's panel.js, called each time that its tab opens.
 * `Extra` is what the panel reads beyond a plain scene: its parameters, and its `insight`.
 */
type Panel<Extra = unknown> = (app: App) => {
  element: Element;
  show(scene: Scene & Extra): void;
  close?(): void;
};

/** Each system's panel by name. The server writes this module: see assets.py. */
declare module "*/panels.js" {
  const panels: Record<string, Panel>;
  export default panels;
}

// What h() in dom.js takes and returns.

type Child = Node | string | false | null | undefined | Child[];
type Tags = Omit<SVGElementTagNameMap, keyof HTMLElementTagNameMap> & HTMLElementTagNameMap;
type ElementFor<Selector> = Selector extends `${infer Tag}.${string}`
  ? ElementFor<Tag>
  : Tags[Selector & keyof Tags];

/** The part of anywidget's model that widget.js uses. */
interface WidgetModel {
  on(event: "msg:custom", listener: (content: { id: string; header: unknown }, buffers: DataView[]) => void): void;
  send(content: unknown, callbacks: undefined, buffers: ArrayBuffer[]): void;
}
