"""One module for each page or pair of pages. They gather; the templates lay out."""
