"""Analysis that other machines do: the shared folder and the farm."""
