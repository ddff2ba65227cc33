import js from "@eslint/js";

// `linked` in supergat/present/scripts.py joins the modules, and knows only these forms.
const unlinkable = [
  "ImportDefaultSpecifier",
  "ImportNamespaceSpecifier",
  "ImportExpression",
  "ExportDefaultDeclaration",
  "ExportAllDeclaration",
  "ExportSpecifier",
  "ExportNamedDeclaration > ClassDeclaration",
  "ExportNamedDeclaration > VariableDeclaration[kind!='const']",
];

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's names
      "prefer-const": ["error", { destructuring: "all" }],
      eqeqeq: "error",
      // One statement does one thing.
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-return-assign": ["error", "always"],
      "no-sequences": ["error", { allowInParentheses: false }],
      "no-unused-expressions": "error",
      curly: ["error", "multi-line"],
      "no-restricted-globals": ["error", "window"],
      "no-restricted-syntax": ["error", ...unlinkable],
    },
  },
  { files: ["eslint.config.js", "tests/**"], rules: { "no-restricted-syntax": "off" } },
];
