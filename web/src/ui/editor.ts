/** The editor for Python. */

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { PROGRAM } from "../protocol";

const PLACE = new RegExp(`${PROGRAM.replace(".", "\\.")}, line (\\d+)`, "g");
const MOST_MARKS = 50;

export interface EditorEvents {
  /** `isNew` if a paste has replaced all of the text. */
  changed(text: string, isNew: boolean): void;
  run(): void;
}

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, text: string, events: EditorEvents) {
    const run = () => {
      events.run();
      return true;
    };
    const listener = EditorView.updateListener.of((update) => {
      if (!update.docChanged) return;
      const [before, change] = [update.startState, update.transactions[0]];
      const { from, to } = before.selection.main;
      const isNew =
        to - from === before.doc.length && to > 0 && change?.isUserEvent("input.paste") === true;
      events.changed(update.state.doc.toString(), isNew);
    });
    this.view = new EditorView({
      parent,
      doc: text,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap, indentWithTab]),
        EditorView.contentAttributes.of({ "aria-label": "Python. Escape and then Tab leaves it." }),
        placeholder("def trial():\n    ..."),
        pythonLanguage,
        // On a phone most lines would wrap, and hide their indentation.
        matchMedia("(width < 36rem)").matches ? [] : EditorView.lineWrapping,
        indentUnit.of("    "),
        syntaxHighlighting(classHighlighter),
        [lintGutter(), lineNumbers(), history(), indentOnInput(), bracketMatching(), listener],
      ],
    });
  }

  /** Mark each line that one of the library's messages names, in place of any earlier marks. */
  mark(messages: string[], severity: "error" | "warning"): void {
    const { state } = this.view;
    const marks = messages.flatMap((message) =>
      [...message.matchAll(PLACE)].map(([, number]) => {
        const line = state.doc.line(Math.min(Math.max(Number(number), 1), state.doc.lines));
        const from = line.to - line.text.trimStart().length;
        return { from, to: line.to, severity, message, markClass: "marked" };
      }),
    );
    this.view.dispatch(setDiagnostics(state, marks.slice(0, MOST_MARKS)));
  }

  focus(): void {
    this.view.dispatch({ selection: { anchor: this.view.state.doc.length } });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }
}
