for (const section of document.querySelectorAll(".rules")) {
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const headers = [...section.querySelectorAll("th")];

  section.querySelector("input").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].slice(0, 3).map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    section.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rules`;
  });

  headers.forEach((header, column) => {
    header.addEventListener("click", () => {
      const was = header.getAttribute("aria-sort");
      const falling = was ? was === "ascending" : column > 2; // figures start from the largest
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", falling ? "descending" : "ascending");
      const compare = (a, b) =>
        "number" in a.dataset ? a.dataset.number - b.dataset.number : a.textContent.localeCompare(b.textContent);
      body.append(...[...rows].sort((a, b) => compare(a.cells[column], b.cells[column]) * (falling ? -1 : 1)));
    });
  });
}
