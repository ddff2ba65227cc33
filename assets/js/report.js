// Builds the offline report's sections from the JSON in the page.
const sections = document.getElementById("sections");
for (const section of JSON.parse(document.getElementById("data").textContent)) {
  sections.appendChild(document.createElement("h2")).textContent = section.title;
  const choices = make(sections, "choices");
  const element = make(sections, "sg-figure");
  make(sections, "caption", section.caption);
  if (section.figure) {
    drawChart(element, section.figure);
    continue;
  }
  for (const [name, view] of Object.entries(section.colourings)) {
    const button = choices.appendChild(document.createElement("button"));
    button.textContent = name;
    button.onclick = () => {
      for (const other of choices.children) other.ariaPressed = other === button;
      drawPanels(element, view);
    };
  }
  choices.firstChild.click();
}
