-- Prisma's and Auth.js' conventions: quoted camelCase, cascades, implicit many-to-many tables.
CREATE TYPE "Visibility" AS ENUM ('PRIVATE', 'TEAM');
CREATE TABLE "User" (id text PRIMARY KEY, name text, email text UNIQUE, image text);
CREATE TABLE "Account" (
    "userId" text NOT NULL REFERENCES "User" ON DELETE CASCADE, provider text, "providerAccountId" text,
    access_token text, PRIMARY KEY (provider, "providerAccountId"));
CREATE TABLE "Session" ("sessionToken" text UNIQUE, "userId" text NOT NULL REFERENCES "User" ON DELETE CASCADE);
CREATE TABLE "VerificationToken" (identifier text NOT NULL, token text NOT NULL, PRIMARY KEY (identifier, token));
CREATE TABLE "Digest" ("userEmail" text NOT NULL REFERENCES "User" (email), topic text);
CREATE TABLE "Team" (id text PRIMARY KEY, name text NOT NULL, "ownerId" text NOT NULL REFERENCES "User" ON DELETE CASCADE, "billingEmail" text);
CREATE TABLE "_TeamToUser" ("A" text NOT NULL REFERENCES "Team" ON DELETE CASCADE, "B" text NOT NULL REFERENCES "User" ON DELETE CASCADE);
CREATE TABLE "TeamInvite" (id text PRIMARY KEY, "teamId" text NOT NULL REFERENCES "Team", email text NOT NULL, token text);
CREATE TABLE "Document" (id text PRIMARY KEY, "userId" text NOT NULL REFERENCES "User" ON DELETE CASCADE, title text NOT NULL);
CREATE TABLE "DocumentPage" ("documentId" text NOT NULL REFERENCES "Document" ON DELETE CASCADE, content text);
CREATE TABLE "DocumentShare" (
    "documentId" text NOT NULL REFERENCES "Document" ON DELETE CASCADE,
    "userId" text NOT NULL REFERENCES "User" ON DELETE CASCADE, note text);
CREATE TABLE "Chat" (id text PRIMARY KEY, "createdById" text REFERENCES "User" ON DELETE SET NULL, visibility "Visibility" NOT NULL, title text);
CREATE TABLE "ChatTurn" ("chatId" text NOT NULL REFERENCES "Chat" ON DELETE CASCADE, content text);
CREATE TABLE "Booking" (id int PRIMARY KEY, "userId" text REFERENCES "User" ON DELETE CASCADE, title text);
CREATE TABLE "Attendee" (id int PRIMARY KEY, "bookingId" int REFERENCES "Booking" ON DELETE CASCADE, email text NOT NULL, name text NOT NULL);
CREATE TABLE "Upload" (id text PRIMARY KEY, "userId" text NOT NULL REFERENCES "User", filename text);
CREATE TABLE "Product" (id text PRIMARY KEY, name text, "uploadId" text NOT NULL REFERENCES "Upload" ON DELETE CASCADE);

INSERT INTO "User" VALUES ('1', 'gone-name', 'gone-ann@example.test', 'gone-image'), ('2', 'stay-name', 'stay-bob@example.test', NULL);
INSERT INTO "Account" VALUES ('1', 'github', 'gone-github', 'gone-access'), ('2', 'github', 'stay-github', NULL);
INSERT INTO "Session" VALUES ('gone-session', '1'), ('stay-session', '2');
INSERT INTO "VerificationToken" VALUES ('Gone-Ann@example.test', 'gone-token'), ('stay-guest@example.test', 'stay-token');
INSERT INTO "Digest" VALUES ('gone-ann@example.test', 'gone-digest'), ('stay-bob@example.test', 'stay-digest');
INSERT INTO "Team" VALUES ('t', 'stay-team', '1', 'gone-ann@example.test');
INSERT INTO "_TeamToUser" VALUES ('t', '1'), ('t', '2');
INSERT INTO "TeamInvite" VALUES ('a', 't', 'gone-ann@example.test', 'gone-invite'), ('b', 't', 'stay-invited@example.test', NULL);
INSERT INTO "Document" VALUES ('a', '1', 'gone-private'), ('b', '1', 'stay-shared'), ('c', '2', 'stay-his');
INSERT INTO "DocumentPage" VALUES ('a', 'gone-page'), ('b', 'stay-shared-page'), ('c', 'stay-his-page');
INSERT INTO "DocumentShare" VALUES ('b', '2', 'stay-share'), ('c', '1', 'gone-share');
INSERT INTO "Chat" VALUES ('a', '1', 'PRIVATE', 'gone-chat'), ('b', '1', 'TEAM', 'stay-chat'), ('c', '2', 'PRIVATE', 'stay-his-chat');
INSERT INTO "ChatTurn" VALUES ('a', 'gone-turn'), ('b', 'stay-turn'), ('c', 'stay-his-turn');
INSERT INTO "Booking" VALUES (1, '1', 'gone-booking'), (2, '2', 'stay-booking');
INSERT INTO "Attendee" VALUES (1, 2, 'gone-ann@example.test', 'gone-attendee'), (2, 2, 'stay-carl@example.test', 'stay-attendee'), (3, 1, 'dora@example.test', 'Dora');
INSERT INTO "Upload" VALUES ('a', '1', 'gone-upload'), ('b', '1', 'stay-product-picture');
INSERT INTO "Product" VALUES ('a', 'stay-product', 'b');
