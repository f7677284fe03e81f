import js from "@eslint/js";
import globals from "globals";

const foundry = ["CONFIG", "CONST", "ChatMessage", "Hooks", "Roll", "foundry", "game", "ui"];

const BACK_DOOR = /\/client\/(?!rollseal\.mjs|elements\.mjs)/;
const message = "Import the client only through client/rollseal.mjs.";

/** `no-restricted-imports` sees neither JSDoc's imports nor `import()`. */
const noInnerTypes = {
  create: (context) => ({
    Program() {
      const { sourceCode } = context;
      for (const { value, loc } of sourceCode.getAllComments()) {
        const paths = value.match(/(?:import\(|from )"[^"]+"/g) ?? [];
        if (paths.some((path) => BACK_DOOR.test(path))) context.report({ loc, message });
      }
    },
    ImportExpression({ source, loc }) {
      if (BACK_DOOR.test(source.value)) context.report({ loc, message });
    },
  }),
};

export default [
  { ignores: [".venv*/", "**/dist/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "max-lines": ["error", 400],
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names and labels come from players. Build elements, and give them text.",
        })),
      ],
    },
  },
  {
    files: ["server/**/web/{elements,page,foundry}/**"],
    plugins: { rollseal: { rules: { "no-inner-types": noInnerTypes } } },
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ regex: BACK_DOOR.source, message }] }],
      "rollseal/no-inner-types": "error",
    },
  },
  {
    // The client is of use without the elements.
    files: ["server/**/web/client/**"],
    ignores: ["**/client/elements.mjs"],
    rules: { "no-restricted-imports": ["error", { patterns: ["../*"] }] },
  },
  {
    files: ["**/english.mjs"],
    rules: { "max-lines": "off" },
  },
  {
    // The rest of the module is kept free of Foundry.
    files: ["**/foundry/vtt/**", "**/foundry/main.mjs", "tests/foundry/**"],
    languageOptions: { globals: Object.fromEntries(foundry.map((name) => [name, "readonly"])) },
  },
  {
    files: ["tests/**", "examples/**"],
    languageOptions: { globals: globals.node },
  },
];
