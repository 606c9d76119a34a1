"""Result files, as this toolkit and other code bases write them."""
