"""Making a mesh that brings no navmesh into a home that an agent can walk."""
